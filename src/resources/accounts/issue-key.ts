import {
  apiKeys,
  db,
  type Finding,
  finding,
  type Grant,
  type Guard,
  holdsScope,
  newApiKey,
  type RatePolicy,
  type Runtime,
  ratePolicyOf,
  validationFailed,
  type Write,
} from "#core";
import { isRateWithin } from "./narrower.ts";
import { OWNER_SCOPE } from "./owner.ts";
import { expiryInThePast } from "./problems.ts";
import { roomForKey } from "./queries.ts";
import type { ApiKey } from "./schemas.ts";

/** As createApiKey takes them. */
export type KeyFields = Pick<ApiKey, "name" | "scopes"> &
  Partial<Pick<ApiKey, "rate_limit" | "spending_limit" | "expires_at">>;

/** A key that exists once a commit has taken its `guards` and `writes`. */
export interface IssuedKey {
  id: string;
  /** Show it once, and never store it. */
  secret: string;
  guards: Guard<"TOO_MANY_KEYS">[];
  writes: Write[];
}

export function issueKey(
  place: { accountId: string; parentKeyId?: string },
  { name, scopes, rate_limit, spending_limit, expires_at }: KeyFields,
  now: string,
): IssuedKey {
  if (expires_at && expires_at <= now) throw expiryInThePast;
  const { row, secret } = newApiKey({
    ...place,
    name,
    scopes,
    rateLimit: rate_limit,
    spendingLimit: spending_limit,
    expiresAt: expires_at,
    createdAt: now,
  });
  return {
    id: row.id,
    secret,
    // A guard and not a read, so that keys issued at the same time do not make each other rerun.
    guards: [roomForKey(place.accountId, row.id, now)],
    writes: [db.insert(apiKeys).values(row)],
  };
}

/**
 * A child of an owner's or an admin's key, in that key's account. `parent` is the caller, or comes
 * from `readGrant`. It throws VALIDATION_FAILED for a child that would be wider than its parent.
 */
export function issueChildKey(
  parent: Grant,
  fields: KeyFields,
  context: Runtime & { now: string },
): IssuedKey {
  if (!holdsScope(parent, [OWNER_SCOPE])) throw new Error(`${parent.keyId} can have no children`);
  mustFitParent(parent, fields, context);
  return issueKey({ accountId: parent.accountId, parentKeyId: parent.keyId }, fields, context.now);
}

/** A child can make no keys, so that no chain of them forms. */
export const isForAgents = (scope: string): boolean => !["admin", OWNER_SCOPE].includes(scope);

export const canPassOn = (parent: Grant, scope: string): boolean =>
  isForAgents(scope) && holdsScope(parent, [scope]);

/** A budget and an expiry need no check: the parent's apply as well, whatever the child's are. */
export function mustFitParent(
  parent: Grant,
  { scopes = [], rate_limit }: Partial<KeyFields>,
  { settings }: Runtime,
): void {
  const findings = scopes.flatMap((scope, at) => (canPassOn(parent, scope) ? [] : tooWide(at)));
  const most = ratePolicyOf(parent, settings);
  if (rate_limit && !isRateWithin(rate_limit, most)) findings.push(tooFast(most));
  if (findings.length > 0) throw validationFailed(findings);
}

const tooWide = (at: number): Finding =>
  finding(
    `scopes[${at}]`,
    "exceeds_parent",
    `'scopes[${at}]' must be a scope that the parent key holds, and not admin or ${OWNER_SCOPE}.`,
  );

const tooFast = (most: RatePolicy): Finding =>
  finding(
    "rate_limit",
    "exceeds_parent",
    `'rate_limit' must be no higher than the parent key's ${most.limit} in ${most.window_seconds} s.`,
    most,
  );
