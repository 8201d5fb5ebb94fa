import type { Runtime, WorkContext } from "../context.ts";
import type { Problem } from "../problems/problem.ts";

/** A run takes about three queries, and the free plan allows an invocation 50. */
const MAX_RUNS = 8;

/**
 * Thrown when a batch finds that what an operation went by no longer holds. Nothing was written,
 * and the operation runs again once `prepare` has finished.
 */
export class Rerun {
  readonly prepare: (runtime: Runtime, runs: number) => Promise<unknown>;
  /** For the log, if no run succeeds. */
  readonly reason?: string;

  constructor(prepare: Rerun["prepare"], reason?: string) {
    this.prepare = prepare;
    this.reason = reason;
  }
}

/** Each run but the first is told why there is another. */
export async function withReruns<Outcome>(
  context: WorkContext,
  whenExhausted: Problem,
  run: (cause?: Rerun) => Promise<Outcome>,
): Promise<Outcome> {
  let cause: Rerun | undefined;
  for (let runs = 1; ; runs++) {
    try {
      return await run(cause);
    } catch (thrown) {
      if (!(thrown instanceof Rerun)) throw thrown;
      if (runs === MAX_RUNS) {
        context.log.cause ??= thrown.reason;
        throw whenExhausted;
      }
      cause = thrown;
      await cause.prepare(context, runs);
    }
  }
}
