import { DurableObject } from "cloudflare:workers";
import { runtimeOf } from "../context.ts";
import type { Env } from "../env.ts";
import type { RatePolicy } from "../settings.ts";
import { type Bucket, EMPTY_BUCKET, type Quota, refillPerSecond, take, usedAt } from "./bucket.ts";
import { findGrant, type Grant, ratePolicyOf, refusalOf } from "./grant.ts";
import { type LimiterResult, Loans } from "./lease.ts";

declare global {
  namespace Cloudflare {
    interface Env {
      LIMITER: DurableObjectNamespace<Limiter>;
    }
  }
}

/** A batch corrects a copy that allows too much, but a refusal never gets as far as a batch. */
const REFUSAL_MAX_AGE_MS = 1000;

/** Connecting over MCP has its own count, so that a spent key still learns why it is refused. */
export type Meter = "key" | "handshake";

/** One for each API key, named by its hash, and one for each address that makes public calls. */
export class Limiter extends DurableObject<Env> {
  #copy?: { grant: Promise<Grant | undefined>; pulledAt: number };
  #bucket?: Bucket;
  #storedBucket?: Bucket;
  readonly #loans = new Loans();
  #handshakes = EMPTY_BUCKET;

  /** Authenticates and counts in one call. */
  async admit(
    secretHash: string,
    meter: Meter,
    scopes?: string[],
    toBorrow = 0,
  ): Promise<LimiterResult> {
    // A handshake has no batch to check its copy.
    let grant = await this.#grant(secretHash, meter === "handshake" ? 0 : Infinity);
    if (grant && refusalOf(grant, new Date().toISOString(), scopes)) {
      grant = await this.#grant(secretHash, REFUSAL_MAX_AGE_MS);
    }
    if (!grant || refusalOf(grant, new Date().toISOString())) return { grant };

    // Nothing is awaited from here on, so simultaneous calls are counted exactly.
    const policy = ratePolicyOf(grant, runtimeOf(this.env).settings);
    if (meter === "handshake") return { grant, quota: this.#countHandshake(policy) };
    return { grant, ...this.#count(policy, toBorrow) };
  }

  async countAddress(policy: RatePolicy): Promise<Quota> {
    const stored = this.#storedBucket;
    const quota = { ...this.#count(policy).quota, name: "address" };
    // Unlike keys, addresses have no bound, so a stored count goes once it has run out.
    if (this.#storedBucket !== stored && this.#storedBucket !== EMPTY_BUCKET) {
      await this.ctx.storage.setAlarm(Date.now() + policy.window_seconds * 1000);
    }
    return quota;
  }

  override async alarm(): Promise<void> {
    this.#storedBucket = undefined;
    await this.ctx.storage.deleteAll();
  }

  /** Called when the key or its account has changed. */
  forgetGrant(): void {
    this.#copy = undefined;
    this.ctx.storage.kv.delete("grant");
  }

  async #grant(secretHash: string, maxAgeMs: number): Promise<Grant | undefined> {
    if (!this.#copy) {
      const stored = this.ctx.storage.kv.get<Grant>("grant");
      if (stored) this.#copy = { grant: Promise.resolve(stored), pulledAt: 0 };
    }
    const age = Date.now() - (this.#copy?.pulledAt ?? 0);
    if (!this.#copy || age < 0 || age >= maxAgeMs) {
      const grant = findGrant(runtimeOf(this.env), secretHash);
      grant.then((pulled) => this.#copy?.grant === grant && this.#store(pulled)).catch(() => {});
      // Keeping the promise, not its result, means that a pull which forgetGrant overtakes
      // serves only the calls that were already waiting for it.
      this.#copy = { grant, pulledAt: Date.now() };
    }
    const copy = this.#copy;
    let grant: Grant | undefined;
    try {
      grant = await copy.grant;
    } finally {
      if (!grant && this.#copy === copy) this.#copy = undefined;
    }
    return grant;
  }

  /** The copy outlives an eviction, so that an agent which pauses to think pays no extra trip. */
  #store(grant: Grant | undefined): void {
    const { kv } = this.ctx.storage;
    if (kv.get<Grant>("grant")?.snapshot === grant?.snapshot) return;
    if (grant) kv.put("grant", grant);
    else kv.delete("grant");
  }

  #count(policy: RatePolicy, toBorrow = 0): { quota: Quota; lent: number } {
    const now = Date.now();
    this.#storedBucket ??= this.ctx.storage.kv.get<Bucket>("bucket") ?? EMPTY_BUCKET;
    // A change of policy keeps the count, but a lowered limit leaves no debt.
    const { used, at } = this.#loans.settle(this.#bucket ?? this.#storedBucket, policy, now);
    const before = { used: Math.min(used, policy.limit), at };
    const onLoan = Math.min(this.#loans.outstanding, policy.limit - usedAt(before, policy, now));
    const { bucket, quota } = take(before, { ...policy, name: "key" }, now, onLoan);
    this.#bucket = bucket;
    const lent = this.#loans.lend(toBorrow, quota, now);

    // A reply waits for its write, so write only when an eviction would forgive over a second.
    const owed = { used: bucket.used + onLoan + lent, at: now };
    if (owed.used - usedAt(this.#storedBucket, policy, now) > refillPerSecond(policy)) {
      this.ctx.storage.kv.put("bucket", owed);
      this.#storedBucket = owed;
    }
    return { quota, lent };
  }

  #countHandshake({ limit }: RatePolicy): Quota {
    const policy = { name: "handshake", limit: 60 + 3 * limit, window_seconds: 60 };
    const { bucket, quota } = take(this.#handshakes, policy, Date.now());
    this.#handshakes = bucket;
    return quota;
  }
}
