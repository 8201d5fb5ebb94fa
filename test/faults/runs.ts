// `npm test` tries the same few cases each time. For more, and others:
//   TEST_RUNS=500 TEST_SEED=7 npm test -- faults model
import { env } from "cloudflare:workers";

export const isLongRun = Boolean(env.TEST_RUNS);

/** Options for fast-check. Properties of one shape need an `offset`, to get different cases. */
export const runs = (byDefault, offset = 0) => ({
  numRuns: Number(env.TEST_RUNS || byDefault),
  seed: Number(env.TEST_SEED || 1) + offset,
});

/** Options for `it`: a long run has no time limit. */
export const patience = isLongRun ? { timeout: 0 } : {};
