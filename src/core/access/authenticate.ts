import QuickLRU from "quick-lru";
import type { RequestContext, Runtime } from "../context.ts";
import { defaultRatePolicy, type RatePolicy } from "../settings.ts";
import { callStorage } from "../storage.ts";
import { quotaHeaders } from "./bucket.ts";
import { findGrant, type Grant, refusalOf } from "./grant.ts";
import { countUnknownKey, payerFor, rememberUnknownKey, throttleRefusal } from "./ip-throttle.ts";
import { dropLease, type LimiterResult, withLease } from "./lease.ts";
import type { Meter } from "./limiter.ts";
import { apiKeyExpired, missingKey, rateLimitExceeded, unknownKey } from "./problems.ts";
import { forgetRefusal, unlessJustRefused } from "./recent-refusals.ts";
import { mustBeDeclared } from "./scopes.ts";
import { hashSecret, isWellFormed } from "./secret.ts";

/** Keys that have worked here, which a guesser at the same address must not lock out. */
const keysInUse = new QuickLRU<string, true>({ maxSize: 5000 });

type Count = { meter?: Meter; scopes?: string[] };

/** Authenticates and counts a request in one call to the key's limiter, or throws the refusal. */
export async function authenticate(context: RequestContext, count: Count): Promise<Grant> {
  const { authorization, address } = context;
  const secret = authorization?.match(/^bearer\s+(.+)$/i)?.[1];
  if (!secret) throw missingKey;
  if (!isWellFormed(secret)) {
    // Junk costs no I/O. It is counted apart, so that it cannot keep a new, real key out.
    const source = `junk from ${address}`;
    throw throttleRefusal(source) ?? countUnknownKey(source);
  }

  const secretHash = hashSecret(secret);
  const turnedAway = !keysInUse.get(secretHash) && throttleRefusal(payerFor(address, secretHash));
  if (turnedAway) throw turnedAway;
  return admitKey(secretHash, context, count);
}

/** The same for a key that is already known by its hash, as a signed-in person's is. */
export async function admitKey(
  secretHash: string,
  context: RequestContext,
  { meter = "key", scopes = [] }: Count = {},
): Promise<Grant> {
  const { grant, quota } = await askLimiter(secretHash, meter, scopes, context);
  if (!grant) {
    const refusal = countUnknownKey(payerFor(context.address, secretHash));
    rememberUnknownKey(secretHash);
    throw refusal;
  }

  keysInUse.set(secretHash, true);
  context.log.key_id = grant.keyId;
  context.log.account_id = grant.accountId;
  // If only the limiter's clock sees a reason, the key has this moment expired.
  if (!quota) throw refusalOf(grant, new Date().toISOString()) ?? apiKeyExpired;
  if (!quota.allowed) throw rateLimitExceeded(quota);
  Object.assign(context.headers, quotaHeaders(quota));
  return { ...grant, secretHash };
}

function askLimiter(
  secretHash: string,
  meter: Meter,
  scopes: string[],
  runtime: Runtime,
): Promise<LimiterResult> {
  const ask = (toBorrow: number): Promise<LimiterResult> =>
    callStorage<LimiterResult>(runtime, () =>
      runtime.env.LIMITER.getByName(secretHash).admit(secretHash, meter, scopes, toBorrow),
    );
  const suits = (grant: Grant): boolean => !refusalOf(grant, new Date().toISOString(), scopes);
  return unlessJustRefused(`${meter} ${secretHash}`, () =>
    meter === "key" ? withLease(secretHash, suits, ask) : ask(0),
  );
}

/** For a plain Hono route: counts the request, and throws unless its key has the scope just now. */
export async function requireScope(context: RequestContext, scope: string): Promise<Grant> {
  mustBeDeclared([scope], "A route", context.declaredScopes);
  const { secretHash } = await authenticate(context, { scopes: [scope] });
  // An operation's own batch would check the limiter's copy of the grant.
  const grant = await findGrant(context, secretHash);
  if (!grant) throw unknownKey;
  const refusal = refusalOf(grant, new Date().toISOString(), [scope]);
  if (refusal) throw refusal;
  return grant;
}

/** Counts a request that has no key against its address, or throws the refusal. */
export async function countPublicCall(
  context: RequestContext,
  { name, ...policy }: RatePolicy & { name: string } = {
    ...defaultRatePolicy(context.settings),
    name: "public",
  },
): Promise<undefined> {
  const limiter = `${name} from ${context.address}`;
  const { quota } = await unlessJustRefused(limiter, async () => ({
    quota: await callStorage(context, () =>
      context.env.LIMITER.getByName(limiter).countAddress(policy),
    ),
  }));
  if (!quota.allowed) throw rateLimitExceeded(quota);
  Object.assign(context.headers, quotaHeaders(quota));
}

/** Makes a change to a key take effect at the limiter too, which counts by its copy of the grant. */
export async function announceKeyChange(secretHash: string, runtime: Runtime): Promise<void> {
  dropLease(secretHash);
  await callStorage(runtime, () => runtime.env.LIMITER.getByName(secretHash).forgetGrant());
  dropLease(secretHash);
  forgetRefusal(`key ${secretHash}`);
  forgetRefusal(`handshake ${secretHash}`);
}
