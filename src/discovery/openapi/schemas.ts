// Gives every object a name, so that a generated client has one type for it.
import { mapValues } from "es-toolkit/object";
import { pascalCase } from "es-toolkit/string";
import * as z from "zod";
import { kindOf } from "../../core/input/fields.ts";
import { type JsonSchema, jsonSchemaOf } from "../../core/operations/describe.ts";
import { type Components, referTo } from "./components.ts";

type Side = "input" | "output";

/** A generator takes a bare integer for 32 bits, which a large amount overflows. */
function markMoney(source: z.ZodType, schema: JsonSchema): void {
  if (schema.type === "integer" && kindOf(source) === "money") schema.format = "int64";
}

/** The short way to write a nullable string or number. */
function withNullAsType(schema: JsonSchema): JsonSchema {
  const { anyOf: [some, none, ...more] = [], ...rest } = schema;
  const isPlain =
    ["string", "integer", "number"].includes(String(some?.type)) && !some?.enum && !some?.const;
  if (!isPlain || none?.type !== "null" || more.length > 0) return schema;
  return { ...some, ...rest, type: [some?.type, "null"] } as JsonSchema;
}

/**
 * Moves the schema's objects to the components. One with no `id` is named after where it is first
 * met, starting from `name`: the entries of `Booking`'s `guests` are `BookingGuest`.
 */
export function namedSchema(
  source: z.ZodType,
  side: Side,
  name: string,
  components: Components,
): JsonSchema {
  // In a list, so that a schema which holds itself is among `$defs` like any other.
  const { items, $defs = {} } = jsonSchemaOf(z.array(source), side, markMoney);
  const declaredName = ({ title }: JsonSchema): string | undefined =>
    title && title.replace(/\W/g, "") + (side === "input" ? "Input" : "");
  const recursiveName = (key: string): string =>
    declaredName($defs[key] as JsonSchema) ?? name + pascalCase(key);

  function withNamedParts(schema: JsonSchema, name: string): JsonSchema {
    const { title: _, ...named } = schema;
    const { $ref, properties, items, additionalProperties: values } = schema;
    if ($ref) Object.assign(named, referTo("schemas", recursiveName($ref.replace("#/$defs/", ""))));
    if (properties) {
      named.properties = mapValues(properties, (part, key) => visit(part, name + pascalCase(key)));
    }
    if (items) named.items = visit(items, name.replace(/s$/, ""));
    if (values) named.additionalProperties = visit(values, `${name}Value`);
    for (const keyword of ["anyOf", "oneOf", "allOf", "prefixItems"] as const) {
      if (schema[keyword]) named[keyword] = schema[keyword].map((part) => visit(part, name));
    }
    return named;
  }

  function visit(part: unknown, place: string): JsonSchema {
    const schema = withNullAsType(part as JsonSchema);
    const declared = declaredName(schema);
    if (!schema.properties) {
      const other = withNamedParts(schema, declared ?? place);
      return declared && !other.$ref ? { ...components.add("schemas", declared, other) } : other;
    }
    // A description is about this use of the object.
    const { description, ...object } = withNamedParts(schema, declared ?? place);
    const reference = declared
      ? components.add("schemas", declared, object)
      : components.share("schemas", place, object);
    return { ...reference, description };
  }

  for (const [key, schema] of Object.entries($defs)) {
    components.add("schemas", recursiveName(key), withNamedParts(schema, recursiveName(key)));
  }
  return visit(items, name);
}
