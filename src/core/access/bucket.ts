import type { RatePolicy } from "../settings.ts";

/** How many requests were used at a moment. */
export interface Bucket {
  used: number;
  at: number;
}

export interface Quota extends RatePolicy {
  name: string;
  allowed: boolean;
  available: number;
  /** Seconds until the next request if none is available, otherwise until all are. */
  resetSeconds: number;
  /** The least that it can take, where `resetSeconds` is rounded up to be enough. */
  soonestMs: number;
}

export const EMPTY_BUCKET: Bucket = { used: 0, at: 0 };

/** Keeps float rounding from refusing a caller who has waited exactly long enough. */
const ROUNDING = 1e-9;

export const refillPerSecond = (policy: RatePolicy): number => policy.limit / policy.window_seconds;

export function usedAt(bucket: Bucket, policy: RatePolicy, now: number): number {
  const refilled = (Math.max(0, now - bucket.at) / 1000) * refillPerSecond(policy);
  return Math.max(0, bucket.used - refilled);
}

/** Counts one request if there is room beside those `onLoan`. A refusal uses nothing. */
export function take(
  bucket: Bucket,
  policy: RatePolicy & { name: string },
  now: number,
  onLoan = 0,
): { bucket: Bucket; quota: Quota } {
  const before = usedAt(bucket, policy, now) + onLoan;
  const allowed = before + 1 <= policy.limit + ROUNDING;
  const used = allowed ? before + 1 : before;
  const available = Math.max(0, Math.floor(policy.limit - used + ROUNDING));
  const toRefill = available > 0 ? used : used + 1 - policy.limit;
  const seconds = (toRefill - ROUNDING / 2) / refillPerSecond(policy);
  // A loan starts to refill only when it ends.
  const resetSeconds = Math.max(1, Math.ceil(seconds)) + (onLoan > 0 ? 1 : 0);
  const quota = { ...policy, allowed, available, resetSeconds, soonestMs: seconds * 1000 };
  return { bucket: { used: used - onLoan, at: now }, quota };
}

/** As in draft-ietf-httpapi-ratelimit-headers-12. */
export function quotaHeaders(quota: Quota): Record<string, string> {
  return {
    "RateLimit-Policy": `"${quota.name}";q=${quota.limit};w=${quota.window_seconds}`,
    RateLimit: `"${quota.name}";a=${quota.available};w=${quota.resetSeconds}`,
  };
}
