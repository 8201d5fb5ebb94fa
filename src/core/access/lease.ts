// A busy key's limiter lends an isolate some prepaid requests, which then need no trip to it.
import QuickLRU from "quick-lru";
import type { RatePolicy } from "../settings.ts";
import { type Bucket, type Quota, refillPerSecond, usedAt } from "./bucket.ts";
import type { Grant } from "./grant.ts";

const LEASE_MS = 1000;
const SMALLEST_ASK = 8;
/** What is lent and not used is lost, which only a generous limit can spare. */
const MIN_LIMIT = 100;
const MIN_REFILL_PER_SECOND = 5;

/** The limiter's side. A loan may be used at its last moment, so only then does it start to refill. */
export class Loans {
  #open: { count: number; until: number }[] = [];

  get outstanding(): number {
    return this.#open.reduce((sum, { count }) => sum + count, 0);
  }

  /** The bucket, with the loans that have ended counted as used. */
  settle(bucket: Bucket, policy: RatePolicy, now: number): Bucket {
    const ended = this.#open.filter(({ until }) => until <= now);
    this.#open = this.#open.filter(({ until }) => until > now);
    return ended.reduce(
      (before, { count, until }) => ({ used: usedAt(before, policy, until) + count, at: until }),
      bucket,
    );
  }

  /** At most a second's refill in all, and only from the first half of the limit. */
  lend(asked: number, quota: Quota, now: number): number {
    const refill = refillPerSecond(quota);
    if (quota.limit < MIN_LIMIT || refill < MIN_REFILL_PER_SECOND) return 0;
    const spare = quota.available - quota.limit / 2;
    const count = Math.floor(Math.min(asked, refill - this.outstanding, spare));
    if (count < 1) return 0;
    this.#open.push({ count, until: now + LEASE_MS });
    return count;
  }
}

/** What a limiter answers. There is no grant for an unknown key, and no quota for a dead one. */
export interface LimiterResult {
  grant?: Grant;
  quota?: Quota;
  lent?: number;
}

interface Lease {
  result: LimiterResult;
  used: number;
  /** From before the limiter was asked, so that it ends here no later than it does there. */
  since: number;
  isRenewing: boolean;
}

const leases = new QuickLRU<string, Lease>({ maxSize: 5000 });

/** The isolate's side. `suits` says whether the lease's copy of the grant allows the request. */
export async function withLease(
  secretHash: string,
  suits: (grant: Grant) => boolean,
  askLimiter: (toBorrow: number) => Promise<LimiterResult>,
): Promise<LimiterResult> {
  const since = Date.now();
  const last = leases.get(secretHash);
  const age = since - (last?.since ?? 0);
  const current = age >= 0 && age < LEASE_MS ? last : undefined;
  if (current) {
    const { grant, quota, lent = 0 } = current.result;
    if (grant && !suits(grant)) return askLimiter(0);
    if (quota && current.used < lent) {
      current.used++;
      return { grant, quota: { ...quota, available: quota.available - current.used } };
    }
    if (current.isRenewing) return askLimiter(0);
  }

  const renewal: Lease = { result: {}, used: 0, since, isRenewing: true };
  leases.set(secretHash, renewal);
  try {
    const used = age < 2 * LEASE_MS ? (last?.used ?? 0) : 0;
    renewal.result = await askLimiter(Math.max(SMALLEST_ASK, 2 * used));
    return renewal.result;
  } finally {
    renewal.isRenewing = false;
  }
}

export function dropLease(secretHash: string): void {
  leases.delete(secretHash);
}
