import type { Runtime } from "../context.ts";
import type { Problem } from "../problems/problem.ts";

/** A run takes about three queries, and the free plan allows an invocation 50. */
const MAX_RUNS = 8;

/**
 * Thrown when a batch finds that what an operation went by no longer holds. Nothing was written,
 * and the operation runs again once `prepare` has finished.
 */
export class Rerun {
  readonly prepare: (runtime: Runtime, runs: number) => Promise<unknown>;

  constructor(prepare: Rerun["prepare"]) {
    this.prepare = prepare;
  }
}

/** Each run but the first is told why there is another. */
export async function withReruns<Outcome>(
  runtime: Runtime,
  whenExhausted: Problem,
  run: (cause?: Rerun) => Promise<Outcome>,
): Promise<Outcome> {
  let cause: Rerun | undefined;
  for (let runs = 1; ; runs++) {
    try {
      return await run(cause);
    } catch (thrown) {
      if (!(thrown instanceof Rerun)) throw thrown;
      if (runs === MAX_RUNS) throw whenExhausted;
      cause = thrown;
      await cause.prepare(runtime, runs);
    }
  }
}
