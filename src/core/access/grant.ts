import { and, eq, isNotNull, not, or, type SQL, sql } from "drizzle-orm";
import type { Problem } from "../problems/problem.ts";
import type { Settings } from "../settings.ts";
import type { Placeholders } from "../sql/batch.ts";
import { type Guard, guard } from "../sql/guard.ts";
import { defineQuery } from "../sql/query.ts";
import { type JsonQuery, selectJson } from "../sql/select.ts";
import type { RatePolicy } from "./bucket.ts";
import { accountClosed, apiKeyExpired, apiKeyRevoked, unknownKey } from "./problems.ts";
import { accounts, apiKeys } from "./tables.ts";

/** Who an API key is, and what it may do. */
export interface Grant {
  keyId: string;
  accountId: string;
  scopes: string[];
  rateLimit: RatePolicy | null;
  expiresAt: string | null;
  revokedAt: string | null;
  accountClosedAt: string | null;
}

export const holdsScope = ({ scopes }: Grant, scope: string | null): boolean =>
  scope === null || scopes.includes(scope) || scopes.includes("admin");

export const ratePolicyOf = (grant: Grant, settings: Settings): RatePolicy =>
  grant.rateLimit ?? {
    limit: settings.RATE_LIMIT,
    window_seconds: settings.RATE_LIMIT_WINDOW_SECONDS,
  };

/** Why the key may not be used now, if there is a reason. */
export function refusalOf(grant: Grant, now: string): Problem | undefined {
  if (grant.revokedAt) return apiKeyRevoked;
  if (grant.expiresAt && grant.expiresAt <= now) return apiKeyExpired;
  return grant.accountClosedAt ? accountClosed : undefined;
}

export const isLiveKey = (now: SQL<string>): SQL =>
  sql`(${apiKeys.revokedAt} is null and coalesce(${apiKeys.expiresAt} > ${now}, true))`;

const selectGrant = (where: SQL | undefined): JsonQuery<Grant> =>
  selectJson({
    keyId: apiKeys.id,
    accountId: apiKeys.accountId,
    scopes: apiKeys.scopes,
    rateLimit: apiKeys.rateLimit,
    expiresAt: apiKeys.expiresAt,
    revokedAt: apiKeys.revokedAt,
    accountClosedAt: accounts.closedAt,
  })
    .from(apiKeys)
    .innerJoin(accounts, eq(accounts.id, apiKeys.accountId))
    .where(where);

export const findGrants = defineQuery((v: Placeholders<{ secretHash: string }>) => ({
  rows: selectGrant(eq(apiKeys.secretHash, v.secretHash)),
}));

/** The limiter's copy of a grant can be stale, so every write checks again inside its commit. */
export function accessGuard(keyId: SQL<string>, now: SQL<string>): Guard {
  const isShutOut = or(not(isLiveKey(now)), isNotNull(accounts.closedAt));
  return guard(
    selectGrant(and(eq(apiKeys.id, keyId), isShutOut)),
    (grant) => refusalOf(grant, new Date().toISOString()) ?? unknownKey,
  );
}
