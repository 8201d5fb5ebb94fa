import type { Wire } from "./wire.ts";

type CallCode = "ABORTED" | "CONNECTION_LOST" | "INVALID_CALL" | "TIMED_OUT" | "UNREADABLE_ANSWER";
type ToolCode =
  | "ALREADY_APPLIED"
  | "INVALID_ARGUMENTS"
  | "RATE_LIMIT_EXCEEDED"
  | "STOPPED"
  | "TOOL_FAILED"
  | "UNCHANGED_CALL"
  | "UNKNOWN_TOOL"
  | "UNRESOLVED_WRITE";

/** The codes that the client and the tool wrapper give by themselves. */
export type OwnCode = CallCode | ToolCode;
export type ErrorCode = Wire["errorCode"] | OwnCode;

export type Outcome = "not_applied" | "unknown";

/** Why one try failed: the API's problem in either format, or the client's own in that shape. */
export interface Problem {
  error_code: ErrorCode;
  detail: string;
  errors: Wire["fieldError"][];
  retryable: boolean;
  /** Absent when no answer came. */
  status?: number;
  retry_after_seconds?: number;
  outcome?: Outcome;
  requires_human?: true;
  next_action?: string;
  request_id?: string;
  /** Where a person can approve a request that is over budget. */
  approval_url?: string;
  /** Members that only some codes have, such as `existing_id`. */
  [member: string]: unknown;
}

/** A problem that the API did not report. Unless `more` says otherwise, nothing was sent. */
export function ownProblem(code: OwnCode, detail: string, more?: Partial<Problem>): Problem {
  return { error_code: code, detail, errors: [], retryable: false, ...more };
}

/** `subject` stands for the field in sentences, where a model's own text must not appear. */
export function invalidCall(field: string, rule: string, subject = `'${field}'`): Problem {
  const message = `${subject} ${rule}.`;
  return ownProblem("INVALID_CALL", `${message} Nothing was sent.`, {
    errors: [{ field, code: "invalid_value", message }],
    next_action: "Correct the field in 'errors' and send again.",
  });
}

export const EARLIER_TRY = "An earlier try may have been applied.";

/** What is known of a failed write. */
export interface Write {
  idempotencyKey: string;
  outcome: Outcome;
}

/** Every failed call rejects with one of these. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly code: ErrorCode;
  /** Of the last try alone. */
  readonly problem: Problem;
  /** Of every try under the key, in this call or before it. Absent on a GET. */
  readonly outcome?: Outcome;
  /** Send the same input under this key to resume the write. Absent on a GET. */
  readonly idempotencyKey?: string;

  constructor(problem: Problem, write?: Write, options?: ErrorOptions) {
    const understates = write?.outcome === "unknown" && problem.outcome !== "unknown";
    super(understates ? `${problem.detail} ${EARLIER_TRY}` : problem.detail, options);
    this.code = problem.error_code;
    this.problem = problem;
    this.outcome = write?.outcome;
    this.idempotencyKey = write?.idempotencyKey;
  }
}
