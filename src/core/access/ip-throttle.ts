// Unknown keys are limited by address, in this isolate's memory, so that they leave nothing stored.
import QuickLRU from "quick-lru";
import type { Problem } from "../problems/problem.ts";
import { type Bucket, EMPTY_BUCKET, take, usedAt } from "./bucket.ts";
import { rateLimitExceeded, unknownKey } from "./problems.ts";

const POLICY = { name: "address", limit: 20, window_seconds: 60 };
/** Others may share the address, so no burst shuts it out for more than a few minutes. */
const MOST_OWED = 5 * POLICY.limit;

const buckets = new QuickLRU<string, Bucket>({ maxSize: 5000 });
const unknownKeys = new QuickLRU<string, true>({ maxSize: 5000, maxAge: 10 * 60_000 });

/**
 * Whose tries a key uses. An address pays for each unknown key once, and the key for its own
 * repeats, so that one misconfigured agent does not keep its neighbours out.
 */
export const payerFor = (address: string, secretHash: string): string =>
  unknownKeys.has(secretHash) ? `${secretHash} from ${address}` : address;

export function rememberUnknownKey(secretHash: string): void {
  unknownKeys.set(secretHash, true);
}

/** The refusal for a payer that has used up its tries. Asking uses none. */
export function throttleRefusal(payer: string): Problem | undefined {
  const { quota } = take(buckets.get(payer) ?? EMPTY_BUCKET, POLICY, Date.now());
  return quota.allowed ? undefined : rateLimitExceeded(quota, "tries with an unknown API key");
}

/**
 * Counts a key only once it has proved unknown, so that many real ones can arrive together.
 * Guesses that arrive together all get looked up, and then leave the address in debt.
 */
export function countUnknownKey(payer: string): Problem {
  const refusal = throttleRefusal(payer);
  const at = Date.now();
  const used = usedAt(buckets.get(payer) ?? EMPTY_BUCKET, POLICY, at) + 1;
  buckets.set(payer, { used: Math.min(used, MOST_OWED), at });
  return refusal ?? unknownKey;
}
