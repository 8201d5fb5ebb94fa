// Unknown keys are limited by address, in this isolate's memory, so that they leave nothing stored.
import QuickLRU from "quick-lru";
import type { Problem } from "../problems/problem.ts";
import { type Bucket, EMPTY_BUCKET, take } from "./bucket.ts";
import { rateLimitExceeded, unknownKey } from "./problems.ts";

const POLICY = { name: "address", limit: 20, window_seconds: 60 };

const buckets = new QuickLRU<string, Bucket>({ maxSize: 5000 });

function tryAddress(address: string): { bucket: Bucket; refusal?: Problem } {
  const { bucket, quota } = take(buckets.get(address) ?? EMPTY_BUCKET, POLICY, Date.now());
  if (quota.allowed) return { bucket };
  return { bucket, refusal: rateLimitExceeded(quota, "tries with an unknown API key") };
}

/** The refusal for an address that has used up its tries. Asking uses none. */
export const addressRefusal = (address: string): Problem | undefined => tryAddress(address).refusal;

/** Counts one unknown key against the address, and gives the problem to answer it with. */
export function countUnknownKey(address: string): Problem {
  const { bucket, refusal } = tryAddress(address);
  buckets.set(address, bucket);
  return refusal ?? unknownKey;
}
