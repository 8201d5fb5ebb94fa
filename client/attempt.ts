import { ownProblem, type Problem } from "./error.ts";
import { type Fields, isFields, parseFields } from "./json.ts";
import type { Outgoing } from "./request.ts";

export interface Connection {
  baseUrl: string;
  apiKey?: string;
  fetch(url: string, init: RequestInit): Promise<Response>;
}

/** `read` finds the value in a 2xx body, or gives undefined if the body is not this API's. */
export type Expectation<Value> = Outgoing & { read(body: Fields): Value | undefined };

export type Attempt<Value> = { value: Value } | { problem: Problem; cause?: unknown };

/** Sends a request once. Whatever comes back, or does not, it never throws. */
export async function attempt<Value>(
  { baseUrl, apiKey, fetch }: Connection,
  { method, path, headers, body, read }: Expectation<Value>,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Attempt<Value>> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  try {
    const response = await fetch(baseUrl + path, {
      method,
      headers: apiKey ? { ...headers, Authorization: `Bearer ${apiKey}` } : headers,
      body,
      // The API never redirects, and the key must go nowhere else.
      redirect: "manual",
      signal: signal ? AbortSignal.any([signal, timeout.signal]) : timeout.signal,
    });
    const answer = parseFields(await response.text()) ?? {};
    const value = response.ok ? read(answer) : undefined;
    if (value !== undefined) return { value };
    return { problem: problemIn(answer, response.status) ?? unreadable(response) };
  } catch (cause) {
    return { problem: timeout.signal.aborted ? timedOut : connectionLost, cause };
  } finally {
    clearTimeout(timer);
  }
}

const unanswered = { retryable: true, outcome: "unknown" } as const;
const timedOut = ownProblem("TIMED_OUT", "No whole answer came in time.", unanswered);
const connectionLost = ownProblem(
  "CONNECTION_LOST",
  "The connection failed before a whole answer came.",
  unanswered,
);

/** Reads both choices of the server's ERROR_FORMAT. */
function problemIn(answer: Fields, status: number): Problem | undefined {
  const { error_code, detail, errors, retryable, ...rest } = isFields(answer.error)
    ? fromEnvelope(answer.error)
    : answer;
  const isProblem =
    typeof error_code === "string" &&
    typeof detail === "string" &&
    typeof retryable === "boolean" &&
    Array.isArray(errors);
  return isProblem ? { error_code, detail, errors, retryable, ...rest, status } : undefined;
}

function fromEnvelope({ message, retry, field: _, ...rest }: Fields): Fields {
  return { ...rest, detail: message, retryable: retry };
}

/** Somebody else answered, so the body is never quoted: a model may read the detail. */
function unreadable({ ok, status, headers }: Response): Problem {
  const detail = `The answer, with status ${status}, is not one of this API's.`;
  return ownProblem("UNREADABLE_ANSWER", detail, {
    status,
    // These are how a proxy reports a lost connection or asks for a wait.
    retryable: ok || status >= 500 || status === 408 || status === 429,
    retry_after_seconds: secondsIn(headers.get("Retry-After") ?? ""),
    outcome: "unknown",
    request_id: headers.get("X-Request-Id")?.match(/^req_[\w-]{1,40}$/)?.[0],
  });
}

/** Retry-After is a number of seconds or a date (RFC 9110). */
function secondsIn(header: string): number | undefined {
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return seconds > 0 ? Math.ceil(seconds) : undefined;
}
