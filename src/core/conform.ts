import { attempt } from "es-toolkit/util";
import * as z from "zod";
import { isRecord } from "./input/fields.ts";
import { oncePer } from "./once.ts";

type Convert = (value: unknown) => unknown;

/**
 * Gives a value the members and the types of its schema. SQLite has no booleans, and lists travel
 * through it as text. Unlike parsing, this never refuses: stored data may be older than a rule.
 */
export const conform = (schema: z.ZodType, value: unknown): unknown => converterOf(schema)(value);

/** In a union, text that only looks like JSON may be meant as text. */
const fromJsonText: Convert = (value) =>
  typeof value === "string" && /^[[{]/.test(value)
    ? (attempt(() => JSON.parse(value))[1] ?? value)
    : value;

const converterOf = oncePer((schema: z.ZodType): Convert => {
  const convertAs = (inner: unknown): Convert => {
    return (value) => (value == null ? value : conform(inner as z.ZodType, value));
  };
  const mapMembers = (schemaOf: (name: string) => unknown): Convert => {
    return (given) => {
      const value = fromJsonText(given);
      if (!isRecord(value)) return value;
      const members: Record<string, unknown> = {};
      for (const name of Object.keys(value)) {
        const member = schemaOf(name);
        if (member) members[name] = conform(member as z.ZodType, value[name]);
      }
      return members;
    };
  };
  const mapItems = (schemaOf: (index: number) => unknown): Convert => {
    return (given) => {
      const value = fromJsonText(given);
      return Array.isArray(value) ? value.map((item, at) => convertAs(schemaOf(at))(item)) : value;
    };
  };

  if (schema instanceof z.ZodObject) {
    const shape = new Map(Object.entries(schema.shape));
    const { catchall } = schema.def;
    const others = catchall instanceof z.ZodNever ? undefined : catchall;
    return mapMembers((name) => shape.get(name) ?? others);
  }
  if (schema instanceof z.ZodRecord) return mapMembers(() => schema.valueType);
  if (schema instanceof z.ZodArray) return mapItems(() => schema.element);
  if (schema instanceof z.ZodTuple) {
    return mapItems((index) => schema.def.items[index] ?? schema.def.rest ?? z.unknown());
  }
  if (schema instanceof z.ZodUnion) {
    const options = schema.options as z.ZodType[];
    return (value) => {
      const fits = options.find((option) => option.safeParse(conform(option, value)).success);
      return conform(fits ?? (options[0] as z.ZodType), value);
    };
  }
  if (schema instanceof z.ZodIntersection) {
    const sides = [schema.def.left, schema.def.right].map(convertAs);
    return (value) =>
      isRecord(value) ? Object.assign({}, ...sides.map((convert) => convert(value))) : value;
  }
  if (schema instanceof z.ZodBoolean) {
    return (value) => (typeof value === "number" ? value !== 0 : value);
  }
  if (schema instanceof z.ZodPipe) return convertAs(schema.out);
  if (schema instanceof z.ZodLazy) return convertAs(schema.unwrap());
  return "innerType" in schema.def ? convertAs(schema.def.innerType) : (value) => value;
});
