// What a request means: the fields that the caller sent, as validation read them.
import type * as z from "zod";
import { toBase64Url } from "../base64url.ts";
import { coerce } from "../input/coerce.ts";
import { fieldAt, isRecord, kindOf } from "../input/fields.ts";
import { sha256 } from "../sha256.ts";

/** `coerced` says which fields were sent, so member order, spelling and defaults do not count. */
export function fingerprintOf(input: unknown, coerced: unknown): string {
  return digest(input, coerced, (parsed, sent) => parsed ?? sent);
}

/**
 * The same, as format version 1 worked it out for the answers that it stored. It counted empty
 * fields, and did no more to an identifier than trim it.
 */
export function version1FingerprintOf(input: unknown, sent: unknown, schema: z.ZodType): string {
  const coerced = coerce(schema, sent, (_, value) => value === null);
  return digest(input, coerced, (parsed, value, path) => {
    const kind = kindOf(fieldAt(schema, path));
    if (kind === "identifier") return String(value).trim();
    return kind === "country" ? String(value).trim().toUpperCase() : (parsed ?? value);
  });
}

type Leaf = (parsed: unknown, sent: unknown, path: PropertyKey[]) => unknown;

function digest(input: unknown, coerced: unknown, leaf: Leaf): string {
  const meaningOf: Leaf = (parsed, sent, path) => {
    const member = (name: string | number): unknown =>
      meaningOf(Object(parsed)[name], Object(sent)[name], [...path, name]);
    if (Array.isArray(parsed) && Array.isArray(sent)) return parsed.map((_, at) => member(at));
    if (!isRecord(parsed) || !isRecord(sent)) return leaf(parsed, sent, path);
    const names = Object.keys(sent).sort();
    return Object.fromEntries(names.map((name) => [name, member(name)]));
  };
  return toBase64Url(sha256(JSON.stringify(meaningOf(input, coerced, []))));
}
