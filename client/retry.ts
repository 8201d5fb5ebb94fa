import { attempt, type Connection, type Expectation } from "./attempt.ts";
import { ApiError, type Outcome, ownProblem, type Problem } from "./error.ts";

export interface RetryPolicy {
  /** The most requests that one call sends. */
  maxTries: number;
  /** How long one try may take. */
  tryTimeoutMs: number;
  /** How long one call may take, waits included. */
  callTimeoutMs: number;
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 8000;

const aborted = ownProblem("ABORTED", "The caller aborted the call.", { retryable: true });

/** Sends one request, under one idempotency key, for as long as its problems and `policy` allow. */
export async function sendWithRetries<Value>(
  connection: Connection,
  { maxTries, tryTimeoutMs, callTimeoutMs, sleep }: RetryPolicy,
  request: Expectation<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const { idempotencyKey } = request;
  const deadline = Date.now() + callTimeoutMs;
  let outcome: Outcome = "not_applied";
  let serverFaults = 0;
  const failure = (problem: Problem, cause: unknown): ApiError =>
    new ApiError(problem, idempotencyKey ? { idempotencyKey, outcome } : undefined, { cause });

  for (let tries = 1; !signal?.aborted; tries++) {
    const timeoutMs = Math.min(tryTimeoutMs, deadline - Date.now());
    const result = await attempt(connection, request, timeoutMs, signal);
    if ("value" in result) return result.value;

    const { problem, cause } = result;
    // For good: a later try that is refused says nothing of this one.
    if (problem.outcome !== "not_applied") outcome = "unknown";
    if (problem.status === 500) serverFaults++;
    if (signal?.aborted) break;

    const waitMs = (problem.retry_after_seconds ?? 0) * 1000 + backoffMs(tries);
    const hasRoom = tries < maxTries && serverFaults < 2 && Date.now() + waitMs < deadline;
    if (!problem.retryable || !hasRoom) throw failure(problem, cause);
    await sleep(waitMs, signal);
  }
  throw failure(aborted, signal?.reason);
}

/** Partly random, so that callers who failed together do not come back together. */
const backoffMs = (tries: number): number =>
  Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), MAX_BACKOFF_MS) * (0.5 + Math.random() / 2);

export function sleepOnTimer(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
    function wake(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    }
  });
}
