// Unknown keys are limited by address, in this isolate's memory, so that they leave nothing stored.
import QuickLRU from "quick-lru";
import type { Problem } from "../problems/problem.ts";
import { type Bucket, EMPTY_BUCKET, take, usedAt } from "./bucket.ts";
import { rateLimitExceeded, unknownKey } from "./problems.ts";

const POLICY = { name: "address", limit: 20, window_seconds: 60 };
/** Others may share the address, so no burst shuts it out for more than a few minutes. */
const MOST_OWED = 5 * POLICY.limit;

const buckets = new QuickLRU<string, Bucket>({ maxSize: 5000 });

/** The refusal for an address that has used up its tries. Asking uses none. */
export function addressRefusal(address: string): Problem | undefined {
  const { quota } = take(buckets.get(address) ?? EMPTY_BUCKET, POLICY, Date.now());
  return quota.allowed ? undefined : rateLimitExceeded(quota, "tries with an unknown API key");
}

/**
 * Counts a key only once it has proved unknown, so that many real ones can arrive together.
 * Guesses that arrive together all get looked up, and then leave the address in debt.
 */
export function countUnknownKey(address: string): Problem {
  const refusal = addressRefusal(address);
  const at = Date.now();
  const used = usedAt(buckets.get(address) ?? EMPTY_BUCKET, POLICY, at) + 1;
  buckets.set(address, { used: Math.min(used, MOST_OWED), at });
  return refusal ?? unknownKey;
}
