import QuickLRU from "quick-lru";
import type { RequestContext, Runtime } from "../context.ts";
import { callStorage } from "../storage.ts";
import { quotaHeaders } from "./bucket.ts";
import { type Grant, refusalOf } from "./grant.ts";
import { countUnknownKey, payerFor, rememberUnknownKey, throttleRefusal } from "./ip-throttle.ts";
import type { Meter, Verdict } from "./limiter.ts";
import { apiKeyExpired, missingKey, rateLimitExceeded } from "./problems.ts";
import { hashSecret, isWellFormed } from "./secret.ts";

export interface Credentials {
  authorization: string | undefined;
  address: string;
}

/** No Retry-After is under a second, so for that long a retry storm is answered from memory. */
const recentRefusals = new QuickLRU<string, Verdict>({ maxSize: 5000, maxAge: 1000 });

/** Keys that have worked here, which a guesser at the same address must not lock out. */
const keysInUse = new QuickLRU<string, true>({ maxSize: 5000 });

/** Authenticates and counts a request in one call to the key's limiter, or throws the refusal. */
export async function admit(
  { authorization, address }: Credentials,
  context: RequestContext,
  { meter = "key", scope }: { meter?: Meter; scope?: string | null },
): Promise<Grant> {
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

  const { grant, quota } = await verdictFor(secretHash, meter, scope, context);
  if (!grant) {
    const refusal = countUnknownKey(payerFor(address, secretHash));
    rememberUnknownKey(secretHash);
    throw refusal;
  }

  keysInUse.set(secretHash, true);
  context.secretHash = secretHash;
  context.log.key_id = grant.keyId;
  context.log.account_id = grant.accountId;
  // If only the limiter's clock sees a reason, the key has this moment expired.
  if (!quota) throw refusalOf(grant, new Date().toISOString()) ?? apiKeyExpired;
  if (!quota.allowed) throw rateLimitExceeded(quota);
  Object.assign(context.headers, quotaHeaders(quota));
  return grant;
}

async function verdictFor(
  secretHash: string,
  meter: Meter,
  scope: string | null | undefined,
  runtime: Runtime,
): Promise<Verdict> {
  const remembered = recentRefusals.get(`${meter} ${secretHash}`);
  if (remembered) return remembered;

  const { grant, quota } = await callStorage<Verdict>(runtime, () =>
    runtime.env.LIMITER.getByName(secretHash).admit(secretHash, meter, scope),
  );
  if (!quota?.allowed) recentRefusals.set(`${meter} ${secretHash}`, { grant, quota });
  return { grant, quota };
}

/** Makes a change to a key take effect at the limiter too, which counts by its copy of the grant. */
export async function announceKeyChange(secretHash: string, runtime: Runtime): Promise<void> {
  await callStorage(runtime, () => runtime.env.LIMITER.getByName(secretHash).forgetGrant());
  recentRefusals.delete(`key ${secretHash}`);
  recentRefusals.delete(`handshake ${secretHash}`);
}
