import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { instructionsOf } from "../../core/instructions.ts";
import { describeOperation } from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { problemsOf } from "../../core/operations/problems.ts";
import { notMigrated, serviceUnavailable } from "../../core/problems/catalogue.ts";
import { catalogueOf, type Site } from "../problems.ts";
import { headersUsedIn } from "./headers.ts";
import { problemSchema } from "./problem-schema.ts";
import { requestOf } from "./request.ts";
import { problemResponse, successResponse } from "./responses.ts";

type Registry = OpenAPIHono["openAPIRegistry"];

export function openApiDocument(site: Site): object {
  const { api, origin, env, settings } = site;
  const app = new OpenAPIHono();
  const registry = app.openAPIRegistry;

  const types = catalogueOf(api).map(({ type }) => type);
  registry.register("Problem", problemSchema(types, settings.ERROR_FORMAT));
  registry.registerComponent("securitySchemes", "apiKey", {
    type: "http",
    scheme: "bearer",
    description: "An API key, which starts with eo_.",
  });

  const shared = new Set<string>();
  for (const operation of api.operations) {
    registry.registerPath(routeOf(operation, failuresOf(operation, site, registry, shared)));
  }
  registry.registerPath(healthRoute(site));

  const document = app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: api.title, version: api.version, description: instructionsOf(api, env) },
    servers: [{ url: origin }],
  });
  return { ...document, components: { ...document.components, headers: headersUsedIn(document) } };
}

function routeOf(operation: Operation, failures: RouteConfig["responses"]): RouteConfig {
  const { id, method, path, isPublic, scopes, summary, status, output, deprecated } = operation;
  const forKeys =
    scopes.length > 0 ? `Needs the scope ${scopes.join(" or ")}.` : "Any API key may call it.";
  const access = isPublic ? "It needs no API key." : forKeys;
  const requirements = scopes.length > 0 ? scopes.map((scope) => [scope]) : [[]];
  return {
    operationId: id,
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    tags: path.split("/").slice(1, 2),
    summary,
    description: `${describeOperation(operation)} ${access}`,
    deprecated: deprecated && true,
    security: isPublic ? [] : requirements.map((apiKey) => ({ apiKey })),
    ...requestOf(operation),
    responses: { [status]: successResponse(output, operation), ...failures },
  };
}

/** A response that is the same for many operations is written once, since agents pay to read it. */
function failuresOf(
  operation: Operation,
  site: Site,
  registry: Registry,
  shared: Set<string>,
): RouteConfig["responses"] {
  const { method, path, deprecated, problems: own = [] } = operation;
  const responses: RouteConfig["responses"] = {};
  for (const [status, problems] of Map.groupBy(problemsOf(operation), ({ type }) => type.status)) {
    if (deprecated || problems.some((problem) => own.includes(problem))) {
      responses[status] = problemResponse(problems, { method, instance: path, operation }, site);
      continue;
    }
    const name = sharedName(operation, status);
    if (!shared.has(name)) {
      const target = {
        method,
        instance: "/path",
        operation: { ...operation, nothingDone: undefined },
      };
      registry.registerComponent(
        "responses",
        name,
        problemResponse(problems, target, site) as never,
      );
      shared.add(name);
    }
    responses[status] = { $ref: `#/components/responses/${name}` };
  }
  return responses;
}

/** Names all that a common response depends on, such as Write403-orders-write. */
function sharedName({ method, kind, scopes: [scope] }: Operation, status: number): string {
  const action = kind === "write" ? "Write" : method === "GET" ? "Read" : "Check";
  const byScope = status === 403 && scope ? `-${scope.replace(/\W/g, "-")}` : "";
  return `${action}${status}${byScope}`;
}

function healthRoute(site: Site): RouteConfig {
  const target = { method: "GET", instance: "/health" };
  return {
    operationId: "getHealth",
    method: "get",
    path: "/health",
    tags: ["health"],
    summary: "Check the deployment",
    description:
      "Call this from a monitor. It checks the settings and the migrations, at most every 10 s. " +
      "It changes nothing, so a repeat is safe. It needs no API key.",
    security: [],
    responses: {
      200: successResponse(z.object({ status: z.enum(["ok"]).describe("Always ok.") })),
      500: problemResponse([notMigrated], target, site),
      503: problemResponse([serviceUnavailable], target, site),
    },
  };
}
