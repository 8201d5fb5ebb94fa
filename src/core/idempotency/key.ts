import * as z from "zod";
import type { Finding } from "../problems/problem.ts";
import { keyMalformed, keyMissing, keysDiffer } from "./problems.ts";

/** It has no example, because clients would send it. */
export const IdempotencyKey = z
  .string()
  .min(1)
  .max(255)
  .regex(/^[ -~]+$/)
  .describe(
    "Make up a new one, best a UUID v4, for each new action, and send the same one on every " +
      "retry of it: 1 to 255 printable ASCII characters.",
  );

/** All callers of a public write share its keys, so one must be too long to guess or to collide. */
const MIN_PUBLIC_LENGTH = 16;

export const PublicIdempotencyKey = IdempotencyKey.min(MIN_PUBLIC_LENGTH).describe(
  String(IdempotencyKey.description).replace("1 to", `${MIN_PUBLIC_LENGTH} to`),
);

/** The write's key. If it has none that will do, the problem lists `otherFindings` as well. */
export function requireKey(
  sent: { header: string | undefined; field: unknown },
  isPublic: boolean,
  otherFindings: Finding[],
  fingerprint?: string,
): string {
  const check = (field: string, value: unknown): string => {
    const { data } = (isPublic ? PublicIdempotencyKey : IdempotencyKey).safeParse(value);
    if (data === undefined)
      throw keyMalformed(field, otherFindings, isPublic ? MIN_PUBLIC_LENGTH : 1);
    return data;
  };
  const header = sent.header === undefined ? null : check("Idempotency-Key", unquote(sent.header));
  const field = (sent.field ?? "") === "" ? null : check("idempotency_key", sent.field);

  if (header && field && header !== field && sent.header !== field) throw keysDiffer(otherFindings);
  const key = header ?? field;
  if (!key) throw keyMissing(otherFindings, fingerprint);
  return key;
}

/** The IETF draft sends the header as a quoted string (RFC 9651), and many clients send it bare. */
const unquote = (header: string): string =>
  /^".*"$/.test(header) ? header.slice(1, -1).replace(/\\(["\\])/g, "$1") : header;
