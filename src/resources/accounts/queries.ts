import { and, count, eq, gte, lte, ne, type SQL, sql } from "drizzle-orm";
import { isLiveKey } from "../../core/access/grant.ts";
import { accounts, apiKeys } from "../../core/access/tables.ts";
import { type Guard, mustExist, refuseIf } from "../../core/sql/guard.ts";
import { db, type JsonQuery, selectJson } from "../../core/sql/select.ts";
import { accountNotFound, expiryInThePast, keyNotFound, tooManyKeys } from "./problems.ts";
import { type Account, type ApiKey, MAX_LIVE_KEYS } from "./schemas.ts";

export const accountMembers = {
  id: accounts.id,
  name: accounts.name,
  created_at: accounts.createdAt,
  closed_at: accounts.closedAt,
};

export const keyMembers = {
  id: apiKeys.id,
  account_id: apiKeys.accountId,
  name: apiKeys.name,
  scopes: sql<ApiKey["scopes"]>`json(${apiKeys.scopes})`,
  rate_limit: apiKeys.rateLimit,
  spending_limit: apiKeys.spendingLimit,
  expires_at: apiKeys.expiresAt,
  created_at: apiKeys.createdAt,
  revoked_at: apiKeys.revokedAt,
};

export const selectAccount = (id: SQL): JsonQuery<Account> =>
  selectJson(accountMembers).from(accounts).where(eq(accounts.id, id));

export const selectKey = (id: SQL): JsonQuery<ApiKey> =>
  selectJson(keyMembers).from(apiKeys).where(eq(apiKeys.id, id));

export const accountExists = (id: SQL): Guard<"NOT_FOUND"> =>
  mustExist(accounts, eq(accounts.id, id), accountNotFound);

export const keyExists = (id: SQL): Guard<"NOT_FOUND"> =>
  mustExist(apiKeys, eq(apiKeys.id, id), keyNotFound);

/** A guard and not validation, so that the replay of a key that has since expired still works. */
export const expiresInFuture = (expiresAt: SQL, now: SQL): Guard<"VALIDATION_FAILED"> =>
  refuseIf(lte(expiresAt, now), expiryInThePast);

/** The account has room for `keyId` to be live, beside its other keys. */
export function roomForKey(accountId: SQL, keyId: SQL, now: SQL<string>): Guard<"TOO_MANY_KEYS"> {
  const others = db
    .select({ live: count() })
    .from(apiKeys)
    .where(and(eq(apiKeys.accountId, accountId), ne(apiKeys.id, keyId), isLiveKey(now)));
  return refuseIf(gte(sql`${others}`, MAX_LIVE_KEYS), tooManyKeys);
}
