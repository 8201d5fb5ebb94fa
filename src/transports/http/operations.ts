import type { Api } from "../../core/api.ts";
import { needsBody } from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";
import type { RawInput } from "../../core/operations/parse-input.ts";
import { identify, perform } from "../../core/pipeline.ts";
import { malformedJson } from "../../core/problems/catalogue.ts";
import { readJson } from "./body.ts";
import { type HttpContext, respond } from "./context.ts";
import type { HttpRoute } from "./server.ts";

export function operationRoutes(api: Api): HttpRoute[] {
  return api.operations.map((operation) => ({
    method: operation.method,
    path: operation.path,
    async handle(c) {
      const context = c.get("context");
      const pathFields = c.req.param();
      const caller = identify(operation, context);
      const read = (): Promise<RawInput> => readRequest(c, operation, pathFields);
      return respond(await perform(api, { operation, caller, pathFields, read }, context));
    },
  }));
}

async function readRequest(
  c: HttpContext,
  operation: Operation,
  pathFields: Record<string, string>,
): Promise<RawInput> {
  const query = readQuery(c);
  if (operation.method === "GET") return { fields: query, pathFields };

  const body = await readJson(c);
  if (body === undefined && needsBody(operation)) throw malformedJson("is empty");
  return {
    fields: body ?? {},
    pathFields,
    strayQuery: Object.keys(query),
    idempotencyHeader: c.req.header("Idempotency-Key") || undefined,
  };
}

/** An empty value is one left out. Different values for one name stay a list, to be refused. */
function readQuery(c: HttpContext): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(c.req.queries()).map(([name, sent]) => {
      const values = [...new Set(sent)].filter((value) => value.trim() !== "");
      return [name, values.length > 1 ? values : (values[0] ?? null)];
    }),
  );
}
