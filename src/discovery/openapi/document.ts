import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import * as z from "zod";
import { holdsScope } from "../../core/access/grant.ts";
import { KEY_PREFIX } from "../../core/access/secret.ts";
import { instructionsOf } from "../../core/instructions.ts";
import { describeOperation } from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { problemsOf } from "../../core/operations/problems.ts";
import { notMigrated, serviceUnavailable } from "../../core/problems/catalogue.ts";
import { catalogueOf, type Site } from "../problems.ts";
import { Components } from "./components.ts";
import { STANDING_HEADERS } from "./headers.ts";
import { Meta, PageMeta, problemSchema } from "./problem-schema.ts";
import { requestOf } from "./request.ts";
import { type Answering, addExamples, type Failure, failuresOf, successOf } from "./responses.ts";
import { namedSchema } from "./schemas.ts";
import { webhookRoute } from "./webhooks.ts";

/**
 * With `scopes`, it is the short form for an agent: what they may call. It leaves out /health, the
 * sandbox, and the examples and headers of errors, since each error's body says what to do.
 */
export function openApiDocument(site: Site, scopes?: string[]): object {
  const { api, origin, env, settings } = site;
  const isAllowed = (needs: string[]): boolean => !scopes || holdsScope({ scopes }, needs);
  const operations = api.operations.filter(
    (operation) => isAllowed(operation.scopes) && !(scopes && operation.httpOnly),
  );
  const problems = catalogueOf({ ...api, operations });

  const components = new Components();
  const Problem = problemSchema(
    problems.map(({ type }) => type),
    settings.ERROR_FORMAT,
  );
  for (const [name, schema] of Object.entries({ Meta, PageMeta, Problem })) {
    namedSchema(schema, "output", name, components);
  }
  // Every route is built before any is left out, so that names do not depend on the scopes.
  const routes = api.operations
    .map((operation) => routeOf(operation, site, components))
    .filter(({ operationId }) => operations.some(({ id }) => id === operationId))
    .concat(scopes ? [] : healthRoute(site, components));
  const webhooks = (isAllowed(["admin"]) ? api.resources : [])
    .flatMap((resource) => resource.webhooks?.(api) ?? [])
    .map((webhook) => webhookRoute(webhook, components));

  const failures = components
    .usedBy(routes)
    .flatMap(({ section, value }) => (section === "responses" ? (value as Failure) : []));
  if (scopes) for (const failure of failures) delete failure.headers;
  else addExamples(failures, problems, site);

  const app = new OpenAPIHono();
  const registry = app.openAPIRegistry;
  for (const route of routes) registry.registerPath(route);
  for (const webhook of webhooks) registry.registerWebhook(webhook);
  for (const { section, name, value } of components.usedBy([routes, webhooks])) {
    registry.registerComponent(section, name, value as never);
  }
  registry.registerComponent("securitySchemes", "apiKey", {
    type: "http",
    scheme: "bearer",
    description: `An API key, which starts with ${KEY_PREFIX}.`,
  });

  const tags = new Set([...routes, ...webhooks].flatMap((route) => route.tags ?? []));
  const description = `${instructionsOf(api, env)}\n\n${STANDING_HEADERS}`;
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: api.title, version: api.version, description },
    servers: [{ url: origin }],
    tags: [...tags].map((name) => ({ name, description: `About ${name}.` })),
  });
}

function routeOf(operation: Operation, site: Site, components: Components): RouteConfig {
  const { id, method, path, kind, isPublic, scopes, summary, deprecated, consequence } = operation;
  const forKeys = scopes.length > 0 ? `Needs ${scopes.join(" or ")}.` : "Any API key will do.";
  const notes = [
    ...(kind === "write" ? ["Safe to repeat with the same idempotency_key."] : []),
    isPublic ? "Needs no API key." : forKeys,
  ];
  const requirements = scopes.length > 0 ? scopes.map((scope) => [scope]) : [[]];
  return {
    operationId: id,
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    tags: path.split("/").slice(1, 2),
    summary,
    description: [describeOperation(operation), ...notes].join(" "),
    deprecated: deprecated && true,
    // Left unsaid, GPT Actions asks a person before anything but a GET, even a read.
    ...(consequence && { "x-openai-isConsequential": true }),
    ...(kind !== "write" && method !== "GET" && { "x-openai-isConsequential": false }),
    security: isPublic ? [] : requirements.map((apiKey) => ({ apiKey })),
    ...requestOf(operation, components),
    responses: {
      ...successOf(operation, components),
      ...failuresOf(operation, problemsOf(operation), site, components),
    },
  };
}

function healthRoute(site: Site, components: Components): RouteConfig {
  const output = z.object({ status: z.enum(["ok"]).describe("Always ok.") }).meta({ id: "Health" });
  const health: Answering = { id: "getHealth", kind: "read", status: 200, output };
  return {
    operationId: health.id,
    method: "get",
    path: "/health",
    tags: ["health"],
    summary: "Check the deployment",
    description:
      "Call this from a monitor. It checks the settings and the migrations, at most every 10 s. " +
      "It changes nothing, so a repeat is safe. Needs no API key.",
    security: [],
    responses: {
      ...successOf(health, components),
      ...failuresOf(health, [notMigrated, serviceUnavailable], site, components),
    },
  };
}
