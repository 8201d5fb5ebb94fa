// Building blocks for input schemas. A field's description is written once and read twice: in
// the spec, and as the rule in the error that a bad value gets.
import * as z from "zod";

export const fields = z.strictObject;

const documented = (description: string, example?: unknown): z.GlobalMeta =>
  example === undefined ? { description } : { description, examples: [example] };

export function integer(
  about: string,
  { min, max, example }: { min: number; max: number; example?: number },
): z.ZodNumber {
  const meta = documented(`${about}. A whole number from ${min} to ${max}.`, example);
  // Not z.int(): on 2.5 it stops validation, and the other faults would go unreported.
  return z
    .number()
    .refine(Number.isInteger, { params: { code: "invalid_type", says: "is not a whole number" } })
    .min(min)
    .max(max)
    .meta({ ...meta, type: "integer" });
}

// Half a surrogate pair or a control character would not come back from storage unchanged.
const UNSTORABLE = /\p{Surrogate}|(?![\t\n\r])\p{Control}/u;

interface TextOptions {
  min?: number;
  max: number;
  example?: string;
  /** For text that identifies something, where spaces around it mean nothing. */
  trim?: boolean;
}

export function text(about: string, { min = 1, max, example, trim }: TextOptions): z.ZodString {
  return (trim ? z.string().trim() : z.string())
    .refine((value) => min === 0 || value.trim() !== "", {
      params: { code: "too_small", says: "is empty" },
    })
    .min(min)
    .max(max)
    .refine((value) => !UNSTORABLE.test(value), {
      params: { code: "invalid_format", says: "holds a control character or broken Unicode" },
    })
    .meta(documented(`${about}. Text of ${min} to ${max} characters.`, example));
}

export function flag(about: string): z.ZodBoolean {
  return z.boolean().describe(`${about}: true or false.`);
}

export function choice<const Value extends string>(
  about: string,
  values: readonly Value[],
  { listed = true } = {},
): z.ZodEnum<{ [Key in Value]: Key }> {
  const description = listed ? `${about}: one of ${values.join(", ")}.` : `${about}.`;
  return z.enum(values).meta(documented(description, values[0]));
}

export function list<Item extends z.ZodType>(
  about: string,
  item: Item,
  { min, max, example }: { min: number; max: number; example?: z.input<Item>[] },
): z.ZodArray<Item> {
  const meta = documented(`${about}. A list of ${min} to ${max}.`, example);
  return z.array(item).min(min).max(max).meta(meta);
}

/** An id made by `newId(prefix)`. It has no example, which an agent might send for real. */
export function id(prefix: string, about: string): z.ZodString {
  return z
    .string()
    .trim()
    .toLowerCase()
    .regex(new RegExp(`^${prefix}_[a-z0-9_-]{1,40}$`))
    .describe(`${about}. Starts with ${prefix}_.`);
}

export function uuid(about: string): z.ZodString {
  return z.string().trim().toLowerCase().check(z.guid()).describe(`${about}. A UUID.`);
}

/** Later years have five digits, and would sort before today. */
const END_OF_9999 = Date.parse("9999-12-31T23:59:59.999Z");

/** Comes out in UTC with milliseconds, the one form in which times are stored and compared. */
export function time(about: string, { example }: { example: string }): z.ZodType<string, string> {
  return z
    .string()
    .trim()
    .toUpperCase()
    .check(z.iso.datetime({ offset: true }))
    .transform((value) => new Date(Math.min(Date.parse(value), END_OF_9999)).toISOString())
    .meta(documented(`${about}. An RFC 3339 time with its zone.`, example));
}

/** `says` finishes a sentence that starts with the field's name. */
type ReportFault = (path: PropertyKey[], code: string, says: string) => void;

/**
 * A rule across fields. It runs even when some of them are invalid, so that one answer can list
 * every fault, and must therefore expect anything in them.
 */
export function rule<Value extends object>(
  check: (value: { [Key in keyof Value]?: unknown }, fault: ReportFault) => void,
): z.core.$ZodCheck<Value> {
  return z.superRefine<Value>(
    (value, context) =>
      check(value, (path, code, says) =>
        context.addIssue({ code: "custom", path, params: { code, says } }),
      ),
    { when: ({ value }) => isRecord(value) },
  );
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The schema under any `.optional()` or `.default()`. */
export function unwrap(schema: z.ZodType): z.ZodType {
  const isWrapper = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault;
  return isWrapper ? unwrap(schema.unwrap() as z.ZodType) : schema;
}
