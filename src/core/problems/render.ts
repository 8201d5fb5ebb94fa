import type { FieldError, Problem, ProblemType } from "./problem.ts";

const MAX_ERRORS = 20;
const MAX_BYTES = 4000;
/** Room for `errors_omitted`, and for the envelope format's few extra members. */
const SPARE_BYTES = 120;

/** The request that a problem answers. */
export interface FailedRequest {
  origin: string;
  requestId: string;
  instance: string;
  /** Absent for a request that could not have written. */
  outcome?: "not_applied" | "unknown";
  /** Finishes "This request …" when nothing was applied. */
  nothingDone?: string;
  hasIdempotencyKey?: boolean;
}

/** RFC 9457, with the extensions that tell an agent what to do. */
export interface ProblemBody {
  type: string;
  title: string;
  status: number;
  detail: string;
  instance: string;
  error_code: string;
  errors: FieldError[];
  errors_omitted?: number;
  retryable: boolean;
  retry_after_seconds?: number;
  outcome?: "not_applied" | "unknown";
  requires_human?: true;
  next_action: string;
  request_id: string;
}

export const slugOf = (type: ProblemType): string => type.code.toLowerCase().replaceAll("_", "-");

export const isRetryable = ({ recovery }: ProblemType): boolean =>
  recovery === "wait" || recovery === "retry-once";

export function problemBody(problem: Problem, request: FailedRequest): ProblemBody {
  const { type, details } = problem;
  const body: ProblemBody = {
    type: `${request.origin}/errors/${slugOf(type)}`,
    title: type.title,
    status: type.status,
    detail: sentences(details.detail, moreErrors(details.errors ?? []), outcomeInWords(request)),
    instance: request.instance,
    error_code: type.code,
    errors: [],
    ...details.members,
    retryable: isRetryable(type),
    retry_after_seconds: retryAfterOf(problem),
    outcome: request.outcome,
    requires_human: type.recovery === "human" || undefined,
    next_action: nextAction(problem, request),
    request_id: request.requestId,
  };
  return withErrors(body, details.errors ?? []);
}

export function problemHeaders(problem: Problem): Record<string, string> {
  const seconds = retryAfterOf(problem);
  return { ...problem.details.headers, ...(seconds && { "Retry-After": String(seconds) }) };
}

const retryAfterOf = ({ type, details }: Problem): number | undefined =>
  isRetryable(type) ? (details.retryAfterSeconds ?? 1) : undefined;

const sentences = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(" ");

function moreErrors({ length }: FieldError[]): string | undefined {
  if (length < 2) return undefined;
  return length === 2 ? "There is 1 more error." : `There are ${length - 1} more errors.`;
}

function outcomeInWords({
  outcome,
  nothingDone = "changed nothing",
}: FailedRequest): string | undefined {
  if (outcome === "unknown") return "It is unknown whether this request was applied.";
  return outcome && `This request ${nothingDone}.`;
}

function nextAction(problem: Problem, { requestId, hasIdempotencyKey }: FailedRequest): string {
  const { advice } = problem.details;
  const wait = `Wait ${retryAfterOf(problem)} s`;
  // Even after not_applied: an earlier try under this key may have succeeded.
  const keepKey = hasIdempotencyKey ? ", with the same idempotency key" : "";
  switch (problem.type.recovery) {
    case "change":
      return sentences(advice, "Do not resend this request unchanged.");
    case "wait":
      return sentences(`${wait}, then send this request again${keepKey}.`, advice);
    case "retry-once":
      return `${wait}, then retry once${keepKey}. If that fails, stop and report ${requestId}.`;
    case "human":
      return sentences(
        "Stop. Do not resend this request unchanged.",
        advice,
        `Give them request id ${requestId}.`,
      );
  }
}

/** Every byte of an error is paid for in the caller's context window. */
function withErrors(body: ProblemBody, fieldErrors: FieldError[]): ProblemBody {
  if (fieldErrors.length < 2) return { ...body, errors: fieldErrors };
  let room = MAX_BYTES - SPARE_BYTES - JSON.stringify(body).length;
  const errors = fieldErrors.slice(0, MAX_ERRORS).filter((error) => {
    room -= JSON.stringify(error).length + 1;
    return room >= 0;
  });
  return { ...body, errors, errors_omitted: fieldErrors.length - errors.length || undefined };
}
