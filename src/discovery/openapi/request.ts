import type { RouteConfig } from "@hono/zod-openapi";
import { pick } from "es-toolkit/object";
import { pascalCase } from "es-toolkit/string";
import * as z from "zod";
import { idempotencyKeyOf, needsBody } from "../../core/operations/describe.ts";
import { pageFields } from "../../core/operations/list.ts";
import { type Operation, ownFieldNames } from "../../core/operations/operation.ts";
import type { Components } from "./components.ts";
import { namedSchema } from "./schemas.ts";

type RequestParts = Pick<RouteConfig, "parameters" | "requestBody">;

/** Spreads an operation's one input schema over the path, the query and the body. */
export function requestOf(operation: Operation, components: Components): RequestParts {
  const { id, input, pathFields, method, example } = operation;
  const name = `${pascalCase(id)}Input`;

  const parameters = (method === "GET" ? Object.keys(input.shape) : pathFields).map((field) => {
    const source = input.shape[field];
    const place = name + pascalCase(field);
    const { description, ...schema } = namedSchema(source, "input", place, components);
    const isInPath = pathFields.includes(field);
    const required = isInPath || !source._zod.optin || undefined;
    const parameter = {
      name: field,
      in: isInPath ? "path" : "query",
      required,
      description,
      schema,
    };
    const isCommon = isInPath || field in pageFields;
    return isCommon ? components.add("parameters", field, parameter) : parameter;
  });
  const parts = (parameters.length > 0 ? { parameters } : {}) as RequestParts;
  if (method === "GET") return parts;

  // Equal bodies share one schema, and many hold only the key.
  const bodyName = ownFieldNames(operation).length > 0 ? name : "PlainInput";
  const schema = namedSchema(bodyOf(operation), "input", bodyName, components);
  const writes = operation.kind === "write";
  const required = writes || needsBody(operation);
  // A write's `example` would have to show a key, and clients would send that one.
  const content = { "application/json": { schema, [writes ? "x-example" : "example"]: example } };
  return { ...parts, requestBody: { required, content } } as RequestParts;
}

/** The key is offered in the body alone: given two places, a model makes up two keys. */
function bodyOf(operation: Operation): z.ZodType {
  const own = pick(operation.input.shape, ownFieldNames(operation));
  if (operation.kind !== "write") return z.strictObject(own);
  const key = idempotencyKeyOf(operation);
  const description = `${key.description} The Idempotency-Key header is accepted in its place.`;
  const id = operation.isPublic ? "PublicIdempotencyKey" : "IdempotencyKey";
  return z.strictObject({ ...own, idempotency_key: key.meta({ description, title: id }) });
}
