import type { Problem } from "../error.ts";
import { tooSoon, unchangedCall } from "./results.ts";
import type { ToolCall } from "./tool-call.ts";

const REFUSAL_MS = 60_000;
const MAX_REFUSALS = 100;

/** Remembers what the API refused, so that obeying it does not rest on the model's judgement. */
export class Refusals {
  readonly #byCall = new Map<string, { problem: Problem; until: number }>();
  #rateLimitedUntil = 0;

  note({ exact }: ToolCall, problem: Problem): void {
    if (problem.status === 429) {
      this.#rateLimitedUntil = Date.now() + (problem.retry_after_seconds ?? 1) * 1000;
    }
    if (problem.retryable) return;

    this.#byCall.delete(exact);
    this.#byCall.set(exact, { problem, until: Date.now() + REFUSAL_MS });
    const [oldest = ""] = this.#byCall.keys();
    if (this.#byCall.size > MAX_REFUSALS) this.#byCall.delete(oldest);
  }

  /** Why the call must not be sent now, if it must not. */
  against({ exact }: ToolCall): Problem | undefined {
    const refusal = this.#byCall.get(exact);
    if (refusal && Date.now() < refusal.until) return unchangedCall(refusal.problem);
    const waitMs = this.#rateLimitedUntil - Date.now();
    return waitMs > 0 ? tooSoon(Math.ceil(waitMs / 1000)) : undefined;
  }

  /** After a change, a call that failed may work. */
  forgetCalls(): void {
    this.#byCall.clear();
  }
}
