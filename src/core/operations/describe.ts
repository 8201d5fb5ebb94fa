// What an agent is told about an operation, alike in the OpenAPI document and in an MCP tool.
import * as z from "zod";
import { IdempotencyKey, PublicIdempotencyKey } from "../idempotency/key.ts";
import { oncePer } from "../once.ts";
import { type Operation, ownFieldNames } from "./operation.ts";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a write's repeat does is said with its idempotency key, which a caller may hide. */
export function describeOperation({ description, kind, deprecated }: Operation): string {
  return [
    deprecated && `Deprecated: it stops on ${deprecated.sunset}. Use ${deprecated.successor}.`,
    description,
    kind !== "write" && "It changes nothing, so a repeat is safe.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function idempotencyKeyOf({ isPublic }: Operation): z.ZodString {
  const key = isPublic ? PublicIdempotencyKey : IdempotencyKey;
  return key.describe(`${key.description} A repeat returns the first answer and changes nothing.`);
}

/** A copy made by `.describe()` is still the same thing. */
const idOf = (source: z.core.$ZodType): string | undefined =>
  z.globalRegistry.get(source)?.id ?? (source._zod.parent && idOf(source._zod.parent));

/** Zod makes a `$ref` of whatever has an `id`, and not every model provider follows one. */
const idsAsTitles = {
  get(source: z.ZodType): object {
    const { id: _, ...meta } = source.meta() ?? {};
    const title = idOf(source);
    return title ? { ...meta, title } : meta;
  },
} as typeof z.globalRegistry;

/** Plain JSON Schema, in few tokens. Only a schema that holds itself has a `$ref`. */
export function jsonSchemaOf(
  source: z.ZodType,
  io: "input" | "output",
  amend?: (source: z.ZodType, schema: JsonSchema) => void,
): JsonSchema {
  const { $schema: _, ...plain } = z.toJSONSchema(source, {
    io,
    metadata: idsAsTitles,
    unrepresentable: io === "output" ? "any" : "throw",
    override({ zodSchema, jsonSchema }) {
      amend?.(zodSchema as unknown as z.ZodType, jsonSchema);
      // A format says what its pattern does, in a tenth of the tokens.
      if (jsonSchema.format) delete jsonSchema.pattern;
      if (io === "output") loosen(jsonSchema);
    },
  });
  return plain;
}

/** For a tool: a provider's strict mode makes every field required, so the words must say it. */
export const toolSchemaOf = (source: z.ZodType): JsonSchema =>
  withNeedsInWords(jsonSchemaOf(source, "input"));

/** An answer may gain members, and its reader has no use for the rules of a request. */
function loosen(schema: JsonSchema): void {
  if (schema.additionalProperties === false) delete schema.additionalProperties;
  for (const keyword of ["minimum", "maximum", "minLength", "maxLength", "examples"]) {
    delete schema[keyword];
  }
}

function withNeedsInWords({ properties, items, ...schema }: JsonSchema): JsonSchema {
  if (items) schema.items = withNeedsInWords(items as JsonSchema);
  if (!properties) return schema;

  const members = Object.entries(properties as Record<string, JsonSchema>).map(([name, member]) => {
    const { description = "" } = member;
    const need = schema.required?.includes(name) ? "Required." : "Optional.";
    const said = description.includes("Required") ? description : `${description} ${need}`.trim();
    return [name, { ...withNeedsInWords(member), description: said }];
  });
  return { ...schema, properties: Object.fromEntries(members) };
}

/** Whether an operation has fields, besides those in its path, that cannot all be left out. */
export const needsBody = oncePer((operation: Operation): boolean => {
  const issues = operation.input.safeParse({}).error?.issues ?? [];
  return issues.some(({ path }) => ownFieldNames(operation).includes(String(path[0])));
});
