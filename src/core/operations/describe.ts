// What an agent is told about an operation, alike in the OpenAPI document and in an MCP tool.
import * as z from "zod";
import { IdempotencyKey, PublicIdempotencyKey } from "../idempotency/key.ts";
import { oncePer } from "../once.ts";
import { type Operation, ownFieldNames } from "./operation.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

interface ObjectSchema extends JsonSchema {
  type: "object";
  properties: Record<string, JsonSchema>;
  required?: string[];
}

export function describeOperation({ description, kind, deprecated }: Operation): string {
  const warning =
    deprecated && `Deprecated: it stops on ${deprecated.sunset}. Use ${deprecated.successor}. `;
  const repeat =
    kind === "write"
      ? "A repeat with the same idempotency key returns the first answer and changes nothing."
      : "It changes nothing, so a repeat is safe.";
  return `${warning ?? ""}${description} ${repeat}`;
}

/** Path, query and body fields together, in the plain JSON Schema that every model provider takes. */
export const inputSchemaOf = oncePer(({ input }: Operation) => jsonSchemaOf(input) as ObjectSchema);

export const idempotencyKeySchema = oncePer(({ isPublic }: Operation) =>
  jsonSchemaOf(isPublic ? PublicIdempotencyKey : IdempotencyKey),
);

function jsonSchemaOf(schema: z.ZodType): JsonSchema {
  const { $schema: _, ...plain } = z.toJSONSchema(schema, { io: "input" });
  return clarify(plain);
}

function clarify({ properties, items, ...schema }: JsonSchema): JsonSchema {
  // A format says what its pattern does, in a tenth of the tokens.
  if (schema.format) delete schema.pattern;
  if (items) schema.items = clarify(items as JsonSchema);
  if (!properties) return schema;

  const members = Object.entries(properties as ObjectSchema["properties"]).map(([name, member]) => {
    const { description = "" } = member;
    const need = schema.required?.includes(name) ? "Required." : "Optional.";
    const said = description.includes("Required") ? description : `${description} ${need}`.trim();
    return [name, { ...clarify(member), description: said }];
  });
  return { ...schema, properties: Object.fromEntries(members) };
}

/** Whether an operation has fields, besides those in its path, that cannot all be left out. */
export const needsBody = oncePer((operation: Operation): boolean => {
  const issues = operation.input.safeParse({}).error?.issues ?? [];
  return issues.some(({ path }) => ownFieldNames(operation).includes(String(path[0])));
});
