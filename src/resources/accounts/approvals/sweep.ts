import { lt } from "drizzle-orm";
import { defineSweep, type Runtime } from "#core";
import { approvals } from "../tables.ts";

/** After it lapses, so that a person can still look up who allowed what. */
const KEEP_DAYS = 30;

const sweep = defineSweep<{ before: string }>(approvals, (v) => lt(approvals.expiresAt, v.before));

export const sweepApprovals = (runtime: Runtime): Promise<void> =>
  sweep(runtime, { before: new Date(Date.now() - KEEP_DAYS * 86_400_000).toISOString() });
