import type { RouteConfig } from "@hono/zod-openapi";
import {
  idempotencyKeySchema,
  inputSchemaOf,
  type JsonSchema,
  needsBody,
} from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";

type RequestParts = Pick<RouteConfig, "parameters" | "requestBody">;

const parameter = (
  name: string,
  place: "path" | "query" | "header",
  { description, ...schema }: JsonSchema,
  required: boolean,
): object => ({ name, in: place, required, description, schema });

/** Spreads an operation's one input schema over the path, the query, the headers and the body. */
export function requestOf(operation: Operation): RequestParts {
  const { pathFields, method, kind, example } = operation;
  const { properties, required = [], ...object } = inputSchemaOf(operation);
  const inPath = Object.entries(properties).filter(([name]) => pathFields.includes(name));
  const rest = Object.entries(properties).filter(([name]) => !pathFields.includes(name));
  const parameters = inPath.map(([name, schema]) => parameter(name, "path", schema, true));

  if (method === "GET") {
    for (const [name, schema] of rest) {
      parameters.push(parameter(name, "query", schema, required.includes(name)));
    }
    return { parameters } as RequestParts;
  }

  const key = idempotencyKeySchema(operation);
  if (kind === "write") parameters.push(parameter("Idempotency-Key", "header", key, true));
  const description =
    kind === "write"
      ? "Optional. The Idempotency-Key header's value, for a client that cannot set headers."
      : "Optional and ignored: this operation needs no idempotency key.";
  const schema = {
    ...object,
    properties: { ...Object.fromEntries(rest), idempotency_key: { ...key, description } },
    required: required.filter((name) => !pathFields.includes(name)),
  };
  const content = { "application/json": { schema, example: example ?? {} } };
  return { parameters, requestBody: { required: needsBody(operation), content } } as RequestParts;
}
