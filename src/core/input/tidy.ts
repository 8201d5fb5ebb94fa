import * as z from "zod";
import { isRecord, unwrap } from "./fields.ts";

/** Longer lists are cut before validation: their length refuses them, at no cost per entry. */
const LONGEST_LIST = 1000;

/**
 * Rewrites input as clients really send it into what they mean. Whatever is ambiguous stays as it
 * is, for validation to refuse.
 */
export function tidy(field: z.ZodType, value: unknown): unknown {
  if (field instanceof z.ZodObject && isRecord(value)) {
    const tidied = { ...value };
    for (const [name, member] of Object.entries<z.ZodType>(field.shape)) {
      // Strict tool calling sends null for every field that it leaves out.
      if (value[name] === null) delete tidied[name];
      else if (value[name] !== undefined) tidied[name] = tidyMember(member, value[name]);
    }
    return tidied;
  }
  if (field instanceof z.ZodArray && Array.isArray(value)) {
    const entries = value.length > LONGEST_LIST ? value.slice(0, LONGEST_LIST + 1) : value;
    return entries.map((entry) => tidyMember(field.element as z.ZodType, entry));
  }
  return value;
}

export function tidyMember(schema: z.ZodType, sent: unknown): unknown {
  const field = unwrap(schema);
  return tidy(field, typeof sent === "string" ? fromText(field, sent) : sent);
}

/** Queries, settings and some models can only send text, whatever the field's type. */
function fromText(field: z.ZodType, text: string): unknown {
  switch (field.type) {
    case "number":
      return /^-?\d+(\.0{1,2})?$/.test(text.trim()) ? Number(text) : text;
    case "boolean":
      return spelledAs(text, [true, false]);
    case "enum":
      return spelledAs(text, (field as z.ZodEnum).options);
    case "object":
    case "array":
      try {
        return JSON.parse(text);
      } catch {
        return text;
      }
    default:
      return text;
  }
}

function spelledAs(text: string, options: unknown[]): unknown {
  const folded = text.trim().toLowerCase();
  return options.find((option) => String(option).toLowerCase() === folded) ?? text;
}
