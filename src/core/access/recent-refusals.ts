// Answers a storm of retries from the isolate's memory, with no trip to the limiter.
import QuickLRU from "quick-lru";
import type { LimiterResult } from "./lease.ts";

/** Other isolates do not hear of a change to a key, so they learn of it this late at most. */
const LONGEST_MS = 1000;

const refusals = new QuickLRU<string, LimiterResult>({ maxSize: 5000 });

export async function unlessJustRefused<Result extends LimiterResult>(
  name: string,
  askLimiter: () => Promise<Result>,
): Promise<Result> {
  const remembered = refusals.get(name);
  if (remembered) return remembered as Result;

  const askedAt = Date.now();
  const result = await askLimiter();
  if (!result.quota?.allowed) {
    // Kept once there is room again, it would refuse a caller who has waited out its Retry-After.
    const untilRoom = askedAt + (result.quota?.soonestMs ?? Infinity) - Date.now();
    refusals.set(name, result, { maxAge: Math.min(LONGEST_MS, untilRoom) });
  }
  return result;
}

export function forgetRefusal(name: string): void {
  refusals.delete(name);
}
