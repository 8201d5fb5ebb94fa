import { lt } from "drizzle-orm";
import type { Runtime } from "../context.ts";
import { defineSweep } from "../sql/sweep.ts";
import { idempotencyKeys } from "./tables.ts";

/** A request that began before a row expired may still need it, and Workers' clocks disagree. */
const GRACE_MS = 60 * 60 * 1000;

const sweep = defineSweep<{ before: string }>(idempotencyKeys, (v) =>
  lt(idempotencyKeys.expiresAt, v.before),
);

/** Only saves space: an expired key is free whether or not its row is still there. */
export function sweepIdempotencyKeys(runtime: Runtime): Promise<void> {
  return sweep(runtime, { before: new Date(Date.now() - GRACE_MS).toISOString() });
}
