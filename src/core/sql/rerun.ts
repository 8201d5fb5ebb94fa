import type { Runtime } from "../context.ts";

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
