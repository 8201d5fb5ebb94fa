import { sql } from "drizzle-orm";
import { type AnySQLiteColumn, index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { RatePolicy } from "../settings.ts";

export const accounts = sqliteTable("accounts", {
  seq: integer().primaryKey({ autoIncrement: true }),
  id: text().notNull().unique(),
  name: text().notNull(),
  createdAt: text("created_at").notNull(),
  closedAt: text("closed_at"),
});

export const apiKeys = sqliteTable(
  "api_keys",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    accountId: text("account_id")
      .notNull()
      .references(() => accounts.id),
    secretHash: text("secret_hash").notNull().unique(),
    name: text().notNull(),
    scopes: text({ mode: "json" }).$type<string[]>().notNull(),
    rateLimit: text("rate_limit", { mode: "json" }).$type<RatePolicy>(),
    spendingLimit: text("spending_limit", { mode: "json" }).$type<{
      amount: number;
      period: "day" | "month";
    }>(),
    expiresAt: text("expires_at"),
    createdAt: text("created_at").notNull(),
    revokedAt: text("revoked_at"),
    /** It never changes, and a parent has no parent of its own. */
    parentKeyId: text("parent_key_id").references((): AnySQLiteColumn => apiKeys.id),
  },
  (table) => [
    index("api_keys_by_account").on(table.accountId),
    index("api_keys_by_parent").on(table.parentKeyId).where(sql`parent_key_id is not null`),
  ],
);
