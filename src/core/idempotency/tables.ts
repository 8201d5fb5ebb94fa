import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** One row for each write that succeeded. It commits with the write, or not at all. */
export const idempotencyKeys = sqliteTable(
  "idempotency_keys",
  {
    accountId: text("account_id").notNull(),
    route: text().notNull(),
    key: text().notNull(),
    apiKeyId: text("api_key_id").notNull(),
    fingerprint: text().notNull(),
    requestId: text("request_id").notNull(),
    status: integer().notNull(),
    data: text().notNull(),
    expiresAt: text("expires_at").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.accountId, table.route, table.key] }),
    index("idempotency_keys_by_expiry").on(table.expiresAt),
  ],
);

export const TRIPPED = "a_guard_tripped";

/** Always empty. D1 cannot branch inside a batch, so a batch aborts itself by inserting here. */
export const tripwire = sqliteTable("tripwire", { tripped: integer() }, () => [
  check(TRIPPED, sql`0`),
]);
