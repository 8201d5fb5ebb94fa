// What the model is told. It reads these as instructions, so they are fixed templates, filled only
// with codes, numbers and server-made ids. None speaks of an idempotency key: the model has none.
import { EARLIER_TRY, type Outcome, type OwnCode, ownProblem, type Problem } from "../error.ts";

export interface Success {
  ok: true;
  data: unknown;
  meta: object;
  next_action?: string;
}

export interface Failure extends Problem {
  ok: false;
  next_action: string;
}

export type ToolResult = Success | Failure;

/** `outcome` covers every try of the write, in this call and in those that it repeats. */
export function failure(problem: Problem, outcome?: Outcome): Failure {
  const { type: _type, title: _title, instance: _instance, ...facts } = problem;
  const result: Failure = { ok: false, ...facts, outcome, next_action: adviceOn(problem) };
  if (outcome !== "unknown") return result;

  if (problem.outcome !== "unknown") result.detail += ` ${EARLIER_TRY}`;
  result.next_action += problem.requires_human
    ? " Tell them that this call may have been applied."
    : " This call may have been applied: check with a tool that reads before you send a changed one.";
  return result;
}

function adviceOn(problem: Problem): string {
  const report = `stop and report ${problem.request_id ?? problem.error_code}.`;
  if (problem.retryable) {
    if (problem.status === 500) return `The server failed at this call, so ${report}`;
    const wait = `Wait ${problem.retry_after_seconds ?? 1} s`;
    return `${wait}, then repeat this call unchanged, which is safe. If that fails too, ${report}`;
  }
  const isMendable = problem.next_action && !problem.error_code.startsWith("IDEMPOTENCY_KEY_");
  return (isMendable && problem.next_action) || `Do not repeat this call: ${report}`;
}

const notSent = (code: OwnCode, why: string, more: Partial<Problem>): Problem =>
  ownProblem(code, `This call was not sent. ${why}`, more);

export const unknownTool = notSent("UNKNOWN_TOOL", "There is no tool of that name.", {
  next_action: "Choose one of the tools that you were given.",
});

export const invalidArguments = notSent("INVALID_ARGUMENTS", "Its arguments are no JSON object.", {
  next_action: "Send the arguments as one JSON object, with names and text in double quotes.",
});

export const toolFailed = ownProblem("TOOL_FAILED", "The tool met a fault of its own.", {
  outcome: "unknown",
});

export const unchangedCall = (first: Problem): Problem =>
  notSent("UNCHANGED_CALL", `The same call has just failed with ${first.error_code}.`, {
    errors: first.errors,
    existing_id: first.existing_id,
    request_id: first.request_id,
    next_action: adviceOn(first),
  });

export const tooSoon = (seconds: number): Problem =>
  notSent("RATE_LIMIT_EXCEEDED", "The rate limit's wait is not over.", {
    retryable: true,
    retry_after_seconds: seconds,
  });

export const stopped = ({ error_code, next_action, request_id, approval_url }: Problem): Problem =>
  notSent("STOPPED", `No call is, until a person has dealt with ${error_code}.`, {
    requires_human: true,
    next_action,
    request_id,
    approval_url,
  });

export function unresolvedWrite(tool: string, requestId?: string): Problem {
  const why = `An earlier ${tool} call of unknown outcome can no longer be resumed safely.`;
  const quote = requestId ? ` Give them the request id ${requestId}.` : "";
  return notSent("UNRESOLVED_WRITE", why, {
    requires_human: true,
    next_action: `Stop. A person must check whether that call was applied.${quote}`,
    request_id: requestId,
  });
}

export const RESUMED =
  "This call resumed the earlier one whose outcome was unknown. It was applied once in all. " +
  "Call again only if you want it done a second time.";

export const alreadyApplied = ({ existing_id, request_id }: Problem): Problem =>
  ownProblem(
    "ALREADY_APPLIED",
    "The earlier call of unknown outcome was applied. This one was not.",
    {
      existing_id,
      request_id,
      next_action: "Read 'existing_id'. If it is what you wanted, you are done.",
    },
  );
