import { and, count, eq, gte, ne, or, type SQL, sql } from "drizzle-orm";
import {
  accounts,
  apiKeys,
  db,
  type Guard,
  isLiveKey,
  type JsonQuery,
  mustExist,
  refuseIf,
  selectJson,
} from "#core";
import { accountNotFound, tooManyKeys } from "./problems.ts";
import { type Account, type ApiKey, MAX_LIVE_KEYS } from "./schemas.ts";
import { budgetAt } from "./spending.ts";

export const accountMembers = {
  id: accounts.id,
  name: accounts.name,
  created_at: accounts.createdAt,
  closed_at: accounts.closedAt,
};

export const keyMembers = (now: string) => ({
  id: apiKeys.id,
  account_id: apiKeys.accountId,
  name: apiKeys.name,
  scopes: apiKeys.scopes,
  rate_limit: apiKeys.rateLimit,
  spending_limit: apiKeys.spendingLimit,
  expires_at: apiKeys.expiresAt,
  created_at: apiKeys.createdAt,
  revoked_at: apiKeys.revokedAt,
  parent_key_id: apiKeys.parentKeyId,
  spent: budgetAt(now).spent,
});

export const selectAccount = (id: SQL): JsonQuery<Account> =>
  selectJson(accountMembers).from(accounts).where(eq(accounts.id, id));

export const selectKey = (id: string, now: string): JsonQuery<ApiKey> =>
  selectJson(keyMembers(now)).from(apiKeys).where(eq(apiKeys.id, id));

export const accountExists = (id: SQL): Guard<"NOT_FOUND"> =>
  mustExist(accounts, eq(accounts.id, id), accountNotFound);

export const isKeyOrChild = (id: SQL | string): SQL | undefined =>
  or(eq(apiKeys.id, id), eq(apiKeys.parentKeyId, id));

/** The account has room for `keyId` to be live, beside its other keys. */
export function roomForKey(accountId: string, keyId: string, now: string): Guard<"TOO_MANY_KEYS"> {
  const others = db
    .select({ live: count() })
    .from(apiKeys)
    .where(and(eq(apiKeys.accountId, accountId), ne(apiKeys.id, keyId), isLiveKey(now)));
  return refuseIf(gte(sql`${others}`, MAX_LIVE_KEYS), tooManyKeys);
}
