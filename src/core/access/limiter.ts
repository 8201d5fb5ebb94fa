import { DurableObject } from "cloudflare:workers";
import { runtimeOf } from "../context.ts";
import type { Env } from "../env.ts";
import type { RatePolicy } from "../settings.ts";
import { type Bucket, EMPTY_BUCKET, type Quota, refillPerSecond, take, usedAt } from "./bucket.ts";
import { findGrant, type Grant, ratePolicyOf, refusalOf } from "./grant.ts";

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

/** There is no grant for an unknown key, and no quota for one that may not be used. */
export interface LimiterResult {
  grant?: Grant;
  quota?: Quota;
}

/** One for each API key, named by its hash, and one for each address that makes public calls. */
export class Limiter extends DurableObject<Env> {
  #copy?: { grant: Promise<Grant | undefined>; pulledAt: number };
  #bucket?: Bucket;
  #storedBucket?: Bucket;
  #handshakes = EMPTY_BUCKET;

  /** Authenticates and counts in one call. */
  async admit(secretHash: string, meter: Meter, scopes?: string[]): Promise<LimiterResult> {
    // Nor does a handshake.
    let grant = await this.#grant(secretHash, meter === "handshake" ? 0 : Infinity);
    if (grant && refusalOf(grant, new Date().toISOString(), scopes)) {
      grant = await this.#grant(secretHash, REFUSAL_MAX_AGE_MS);
    }
    if (!grant || refusalOf(grant, new Date().toISOString())) return { grant };

    // Nothing is awaited from here on, so simultaneous calls are counted exactly.
    const policy = ratePolicyOf(grant, runtimeOf(this.env).settings);
    return { grant, quota: meter === "key" ? this.#count(policy) : this.#countHandshake(policy) };
  }

  async countAddress(policy: RatePolicy): Promise<Quota> {
    const stored = this.#storedBucket;
    const quota = { ...this.#count(policy), name: "address" };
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
  }

  async #grant(secretHash: string, maxAgeMs: number): Promise<Grant | undefined> {
    const age = Date.now() - (this.#copy?.pulledAt ?? 0);
    if (!this.#copy || age < 0 || age >= maxAgeMs) {
      const grant = findGrant(runtimeOf(this.env), secretHash);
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

  #count(policy: RatePolicy): Quota {
    const now = Date.now();
    this.#storedBucket ??= this.ctx.storage.kv.get<Bucket>("bucket") ?? EMPTY_BUCKET;
    // A change of policy keeps the count, but a lowered limit leaves no debt.
    const { used, at } = this.#bucket ?? this.#storedBucket;
    const before = { used: Math.min(used, policy.limit), at };
    const { bucket, quota } = take(before, { ...policy, name: "key" }, now);
    this.#bucket = bucket;

    // A reply waits for its write, so write only when an eviction would forgive over a second.
    if (bucket.used - usedAt(this.#storedBucket, policy, now) > refillPerSecond(policy)) {
      this.ctx.storage.kv.put("bucket", bucket);
      this.#storedBucket = bucket;
    }
    return quota;
  }

  #countHandshake({ limit }: RatePolicy): Quota {
    const policy = { name: "handshake", limit: 60 + 3 * limit, window_seconds: 60 };
    const { bucket, quota } = take(this.#handshakes, policy, Date.now());
    this.#handshakes = bucket;
    return quota;
  }
}
