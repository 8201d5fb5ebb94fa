import * as z from "zod";
// Not z.core.toDotPath: that keeps all of z.core in the bundle, with every translation.
import { toDotPath } from "zod/v4/core";
import { type Finding, safeText } from "../problems/problem.ts";
import { coerce } from "./coerce.ts";
import { fieldAt, kindOf, unwrap } from "./fields.ts";
import { repeatedMembers } from "./json.ts";

interface Validation<Input> {
  /** Absent when there are findings. */
  input?: Input;
  /** What the caller sent, coerced but without defaults. */
  coerced: unknown;
  findings: Finding[];
}

/** Finds every field error at once, and words each from the schema, never from the caller's text. */
export function validate<Schema extends z.ZodObject>(
  schema: Schema,
  sent: unknown,
  knownNames: string[] = Object.keys(schema.shape),
): Validation<z.output<Schema>> {
  const coerced = coerce(schema, sent);
  const repeated = repeatedMembers(coerced);
  const parsed = schema.safeParse(coerced, { reportInput: true, error: () => "" });
  if (parsed.success && repeated.length === 0) return { input: parsed.data, coerced, findings: [] };

  const reported = new Set(repeated.map((path) => path.join(".")));
  const findings = (parsed.error?.issues ?? []).flatMap((issue) => {
    const field = fieldAt(schema, issue.path);
    if (issue.code === "unrecognized_keys") {
      return unknownFields(issue, issue.path.length === 0 ? knownNames : namesIn(field));
    }
    // A field's message states its whole rule, so one field error for each is enough.
    const path = issue.path.join(".");
    if (reported.has(path)) return [];
    reported.add(path);
    return invalidField(issue, field);
  });
  return {
    coerced,
    findings: [...repeated.map((path) => repeatedField(schema, path)), ...findings],
  };
}

function repeatedField(schema: z.ZodType, path: PropertyKey[]): Finding {
  const field = safeText(toDotPath(path));
  const name = fieldAt(schema, path) ? `'${field}'` : "A member";
  const message = `${name} is sent more than once, with different values. Send it once.`;
  return { field, code: "duplicate", message, detail: message };
}

/** The name is the caller's text, so it goes into `field` and nowhere else. */
export function unknownField(field: string, advice: string): Finding {
  return {
    field: safeText(field),
    code: "unknown_field",
    message: `Unknown name. ${advice}`,
    detail: detailOf("The request has a name that is not known here, shown in 'errors'.", advice),
  };
}

/** `message` has the whole rule. Of a long one, only the bounds at its end are worth repeating. */
function detailOf(complaint: string, rule: string): string {
  const choices = [rule, rule.split(". ").at(-1)].map((part) => `${complaint} ${part}`.trim());
  return choices.find(({ length }) => length <= 190) ?? complaint;
}

export function knownNamesAdvice(names: string[]): string {
  return names.length > 0 ? `The known ones are: ${names.join(", ")}.` : "None is taken here.";
}

function unknownFields(issue: z.core.$ZodIssueUnrecognizedKeys, known: string[]): Finding[] {
  const advice = knownNamesAdvice(known);
  const parent = issue.path.length > 0 ? `${toDotPath(issue.path)}.` : "";
  return issue.keys.map((key) => unknownField(parent + key, advice));
}

function invalidField(issue: z.core.$ZodIssue, schema: z.ZodType | undefined): Finding {
  const field = toDotPath(issue.path) || "body";
  const { code, says } = diagnose(issue, schema);
  const { description = "", examples } = (schema && (schema.meta() ?? unwrap(schema).meta())) ?? {};
  const complaint = `'${field}' ${says}.`;
  const message = `${complaint} ${description}`.trim();
  const example = Array.isArray(examples) && code !== "conflict" ? examples[0] : undefined;
  return { field, code, message, example, detail: detailOf(complaint, description) };
}

function diagnose(issue: z.core.$ZodIssue, schema?: z.ZodType): { code: string; says: string } {
  if (kindOf(schema) === "money" && issue.input !== undefined && !Number.isInteger(issue.input)) {
    const says = "must be a whole number of minor units, such as cents, written with no decimals";
    return { code: "invalid_type", says };
  }
  if (issue.code === "custom" && issue.params?.says) {
    return { code: issue.params.code, says: issue.params.says };
  }
  if (issue.input === undefined) return { code: "required", says: "is required" };
  switch (issue.code) {
    case "invalid_type":
      return { code: "invalid_type", says: `must be a JSON ${issue.expected}` };
    case "too_small":
      return { code: "too_small", says: `is too ${issue.origin === "number" ? "small" : "short"}` };
    case "too_big":
      return { code: "too_large", says: `is too ${issue.origin === "number" ? "large" : "long"}` };
    case "invalid_format":
      return { code: "invalid_format", says: "is not in the right format" };
    default:
      return { code: "invalid_value", says: "is not an allowed value" };
  }
}

function namesIn(schema: z.ZodType | undefined): string[] {
  const container = schema && unwrap(schema);
  return container instanceof z.ZodObject ? Object.keys(container.shape) : [];
}
