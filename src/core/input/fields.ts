// Building blocks for input schemas. A field's description is written once and read twice: in
// the spec, and as the rule in the error that a bad value gets. Each Zod method copies its schema
// at every cold start, so fields share a base, and take their checks in one call.
import { iso31661Alpha2ToAlpha3 } from "iso-3166/1-a2-to-1-a3.js";
import * as z from "zod";
import { once } from "../once.ts";
import { isSecureUrl } from "../urls.ts";
import { cleanIdentifier, foldIdentifier } from "./identifier.ts";
import { parseTime } from "./time.ts";

export const fields = z.strictObject;

type Kind = "money" | "identifier" | "country";

/** What a field holds, where its JSON type does not say enough. */
export const fieldKinds = z.registry<{ kind: Kind }>();

export const kindOf = (schema: z.ZodType | undefined): Kind | undefined =>
  schema && fieldKinds.get(inputSideOf(schema))?.kind;

const documented = (description: string, example?: unknown): z.GlobalMeta =>
  example === undefined ? { description } : { description, examples: [example] };

interface NumberOptions {
  min: number;
  max: number;
  example?: number;
}

// Not z.int(): on 2.5 it stops validation, and the other field errors would go unreported.
const wholeNumber = z
  .number()
  .refine(Number.isInteger, { params: { code: "invalid_type", says: "is not a whole number" } });

export function integer(about: string, { min, max, example }: NumberOptions): z.ZodNumber {
  const meta = documented(`${about}. A whole number from ${min} to ${max}.`, example);
  return wholeNumber.check(z.gte(min), z.lte(max)).meta({ ...meta, type: "integer" });
}

/** Money. It refuses 25.00 and "25.00", which their sender means as 2500. */
export function amount(about: string, options: NumberOptions): z.ZodNumber {
  return integer(`${about}, in minor units`, options).register(fieldKinds, { kind: "money" });
}

const anyText = z.string();
const identifier = z.string().overwrite(cleanIdentifier);

/** For what is always ASCII, so that ＵＳ from an East Asian keyboard is US. */
const asciiCode = z.string().overwrite(foldIdentifier);
const lowerCaseCode = asciiCode.toLowerCase();

// Half a surrogate pair or a control character would not come back from storage unchanged.
const UNSTORABLE = /\p{Surrogate}|(?![\t\n\r])\p{Control}/u;

const storable = z.refine<string>((value) => !UNSTORABLE.test(value), {
  params: { code: "invalid_format", says: "holds a control character or broken Unicode" },
});

const notBlank = z.refine<string>((value) => cleanIdentifier(value) !== "", {
  params: { code: "too_small", says: "is empty" },
});

interface TextOptions {
  min?: number;
  max: number;
  example?: string;
  /** For text that identifies something, where spaces around it and invisible marks mean nothing. */
  trim?: boolean;
}

export function text(about: string, { min = 1, max, example, trim }: TextOptions): z.ZodString {
  const field = (trim ? identifier : anyText)
    .check(...(min > 0 ? [notBlank] : []), z.minLength(min), z.maxLength(max), storable)
    .meta(documented(`${about}. Text of ${min} to ${max} characters.`, example));
  return trim ? field.register(fieldKinds, { kind: "identifier" }) : field;
}

/** Parts with no space, comma, bracket or quote in them, joined by single dots. */
const ATOM = String.raw`[^\s@.,;:<>()[\]\\"\uFF0C\uFF1B]+`;
const LABEL = String.raw`[\p{L}\p{N}]([\p{L}\p{M}\p{N}-]*[\p{L}\p{M}\p{N}])?`;
/** Classes of every script take over a millisecond to build, so that waits for the first address. */
const oneAddress = once(() => new RegExp(`^${ATOM}(\\.${ATOM})*@${LABEL}(\\.${LABEL})+$`, "u"));

export function email(about: string): z.ZodString {
  return text(about, { max: 254, example: "ann@example.com", trim: true })
    .refine((address) => address.length > 254 || oneAddress().test(address), {
      params: { code: "invalid_format", says: "is not one e-mail address" },
    })
    .register(fieldKinds, { kind: "identifier" });
}

/** Kosovo has no ISO code, and carriers and banks all use XK. */
const isCountry = (code: string): boolean => code in iso31661Alpha2ToAlpha3 || code === "XK";

export function country(): z.ZodString {
  return asciiCode
    .toUpperCase()
    .overwrite((code) => (code === "UK" ? "GB" : code))
    .regex(/^[A-Z]{2}$/)
    .refine(isCountry, { params: { code: "invalid_value", says: "names no country" } })
    .meta(documented("A two-letter ISO 3166-1 country code.", "US"))
    .register(fieldKinds, { kind: "country" });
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
  return z.array(item).check(z.minLength(min), z.maxLength(max)).meta(meta);
}

/** An id made by `newId(prefix)`. It has no example, which an agent might send for real. */
export function id(prefix: string, about: string): z.ZodString {
  return lowerCaseCode
    .regex(new RegExp(`^${prefix}_[a-z0-9_-]{1,40}$`))
    .describe(`${about}. Starts with ${prefix}_.`);
}

export function uuid(about: string): z.ZodString {
  return lowerCaseCode.check(z.guid()).describe(`${about}. A UUID.`);
}

const anyTime = z
  .string()
  .overwrite((text) => parseTime(text) ?? text)
  .check(z.iso.datetime());

/** Comes out in UTC with milliseconds, the one form in which times are stored and compared. */
export function time(about: string, { example }: { example: string }): z.ZodString {
  return anyTime.meta(documented(`${about}. An RFC 3339 time with its zone.`, example));
}

/** `says` finishes a sentence that starts with the field's name. */
type ReportError = (path: PropertyKey[], code: string, says: string) => void;

/**
 * A rule across fields. It runs even when some of them are invalid, so that one answer can list
 * every field error, and must therefore expect anything in them.
 */
export function rule<Value extends object>(
  check: (value: { [Key in keyof Value]?: unknown }, report: ReportError) => void,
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

/** The schema under any `.optional()`, `.default()` or other such wrapper. */
export function unwrap(schema: z.ZodType): z.ZodType {
  return "innerType" in schema.def ? unwrap(schema.def.innerType as z.ZodType) : schema;
}

/** The schema that first sees what was sent: under any wrapper, and before any `.transform()`. */
export function inputSideOf(schema: z.ZodType): z.ZodType {
  const inner = unwrap(schema);
  return inner instanceof z.ZodPipe ? inputSideOf(inner.in as z.ZodType) : inner;
}

export function fieldAt(schema: z.ZodType, path: PropertyKey[]): z.ZodType | undefined {
  return path.reduce<z.ZodType | undefined>((parent, step) => {
    const container = parent && inputSideOf(parent);
    if (container instanceof z.ZodArray) return container.element as z.ZodType;
    const isKnown = container instanceof z.ZodObject && Object.hasOwn(container.shape, step);
    return isKnown ? container.shape[String(step)] : undefined;
  }, schema);
}

/** For a setting that says where another service is. */
export function serviceUrl(): z.ZodString {
  return z
    .string()
    .trim()
    .refine((url) => isSecureUrl(URL.parse(url)))
    .describe("An https URL, or an http URL on localhost.");
}
