import type * as z from "zod";

/** What the caller should do next. It decides `retryable`, `requires_human` and the advice. */
export type Recovery = "change" | "wait" | "retry-once" | "human";

export interface ProblemType<Code extends string = string> {
  code: Code;
  status: number;
  title: string;
  recovery: Recovery;
  /** When it happens, for the spec and /errors. */
  meaning: string;
  /** The members that it adds to the answer. */
  members?: z.ZodRawShape;
}

/** One entry of `errors`. */
export interface FieldError {
  field: string;
  code: string;
  message: string;
  example?: unknown;
}

/** A field error, with the sentence that is the problem's `detail` if it comes first. */
export interface Finding extends FieldError {
  detail: string;
}

/**
 * What happened this time. A model reads `detail`, `advice` and each `message` as instructions:
 * fill them with declared names, numbers and server-made ids, never with anyone's text.
 */
export interface ProblemDetails {
  detail: string;
  advice?: string;
  errors?: FieldError[];
  retryAfterSeconds?: number;
  members?: Record<string, unknown>;
  headers?: Record<string, string>;
}

/** Thrown to end a request. It is not an Error, because a refusal has no use for a stack. */
export class Problem<Code extends string = string> {
  readonly type: ProblemType<Code>;
  readonly details: ProblemDetails;

  constructor(type: ProblemType<Code>, details: ProblemDetails) {
    this.type = type;
    this.details = details;
  }
}

/** Declares an error code. Call the result with this time's details to get a Problem. */
export function problemType<const Code extends string>(
  type: ProblemType<Code>,
): (details: ProblemDetails) => Problem<Code> {
  return (details) => new Problem(type, details);
}

/** ProblemDetails for a problem that is a list of fieldErrors. */
export function fromFindings(findings: Finding[], advice: string): ProblemDetails {
  const errors = findings.map(({ detail: _, ...error }) => error);
  return { detail: findings[0]?.detail ?? "", advice, errors };
}

/** A finding whose message says it all. */
export function finding(field: string, code: string, message: string, example?: unknown): Finding {
  return { field, code, message, example, detail: message };
}

/** Makes a caller's name or path fit to show: short, with no spaces, quotes or markup. */
export function safeText(text: string): string {
  return text.slice(0, 60).replace(/[^\w./[\]-]/g, "_");
}
