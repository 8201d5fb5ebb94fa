// Rewrites input as clients really send it into what they mean. Whatever is ambiguous stays as it
// is, for validation to refuse.
import * as z from "zod";
import { inputSideOf, isRecord, kindOf } from "./fields.ts";
import { cleanIdentifier, foldIdentifier } from "./identifier.ts";
import { decimalText, parseJson } from "./json.ts";

/** Longer lists are cut before validation: their length refuses them, at no cost per entry. */
const LONGEST_LIST = 1000;

/** Whether a member counts as not sent. */
type IsLeftOut = (schema: z.ZodType, value: unknown) => boolean;

export function coerce(field: z.ZodType, value: unknown, isLeftOut = isStandIn): unknown {
  const memberOf = (schema: z.ZodType, container: object, name: string | number): unknown => {
    const member = inputSideOf(schema);
    const sent =
      (kindOf(member) === "money" && decimalText(container, name)) || Reflect.get(container, name);
    return coerce(member, typeof sent === "string" ? fromText(member, sent) : sent, isLeftOut);
  };

  if (field instanceof z.ZodObject && isRecord(value)) {
    const coerced = { ...value };
    for (const [name, schema] of Object.entries<z.ZodType>(field.shape)) {
      if (value[name] === undefined) continue;
      coerced[name] = memberOf(schema, value, name);
      if (isLeftOut(schema, coerced[name])) delete coerced[name];
    }
    return coerced;
  }
  if (field instanceof z.ZodArray && Array.isArray(value)) {
    const length = Math.min(value.length, LONGEST_LIST + 1);
    return Array.from({ length }, (_, index) => memberOf(field.element as z.ZodType, value, index));
  }
  return value;
}

/** Models and forms fill the fields that they do not use with null, "", [] or {}. */
const isStandIn: IsLeftOut = (schema, value) =>
  value === null || (schema._zod.optin !== undefined && isEmpty(inputSideOf(schema), value));

function isEmpty(field: z.ZodType, value: unknown): boolean {
  // A blank amount may be a ceiling that was lost on the way, so it is never passed over.
  if (field.type === "number") return false;
  if (typeof value === "string") return field.type !== "boolean" && cleanIdentifier(value) === "";
  if (typeof value !== "object" || value === null) return false;
  if (field instanceof z.ZodArray) return Object.keys(value).length === 0;
  return (
    field instanceof z.ZodObject &&
    Object.entries(value).every(
      ([name, member]) =>
        Object.hasOwn(field.shape, name) && isEmpty(inputSideOf(field.shape[name]), member),
    )
  );
}

/** Queries, settings and some models can only send text, whatever the field's type. */
export function fromText(field: z.ZodType, text: string): unknown {
  switch (field.type) {
    case "number": {
      // Some clients print every number as 2500.0, but an amount of 25.00 is in major units.
      const whole = kindOf(field) === "money" ? /^-?\d+(\.0)?$/ : /^-?\d+(\.0{1,2})?$/;
      return whole.test(text.trim()) ? Number(text) : text;
    }
    case "boolean":
      return spelledAs(text, [true, false]);
    case "enum":
      return spelledAs(text, (field as z.ZodEnum).options);
    case "object":
    case "array":
      try {
        return parseJson(text);
      } catch {
        return text;
      }
    default:
      return text;
  }
}

function spelledAs(text: string, options: unknown[]): unknown {
  const folded = foldIdentifier(text).toLowerCase();
  return options.find((option) => String(option).toLowerCase() === folded) ?? text;
}
