// What an owner key may reach: its own account's keys to see, and the keys that it made to change.

import { and, eq, type SQL } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { apiKeys, db, type OperationContext, type Read } from "#core";
import { keyNotFound, notYourKey } from "./problems.ts";

export const OWNER_SCOPE = "account:manage";

/** An admin reaches every account. */
export const inReach = (
  accountId: SQLiteColumn,
  { caller, hasScope }: OperationContext,
): SQL | undefined => (hasScope("admin") ? undefined : eq(accountId, caller.accountId));

/** Throws unless the caller may change the key. */
export async function readKeyToChange(
  id: string,
  context: OperationContext & { read: Read },
): Promise<typeof apiKeys.$inferSelect> {
  const { caller, hasScope, read } = context;
  const [key] = await read(
    db
      .select()
      .from(apiKeys)
      .where(and(eq(apiKeys.id, id), inReach(apiKeys.accountId, context))),
  );
  if (!key) throw keyNotFound;
  if (key.parentKeyId !== caller.keyId && !hasScope("admin")) throw notYourKey;
  return key;
}
