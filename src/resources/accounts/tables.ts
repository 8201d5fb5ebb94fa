import { sql } from "drizzle-orm";
import { check, index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { accounts, apiKeys } from "#core";

/** What each key and its children spent each UTC day, with or without a limit. */
export const dailySpend = sqliteTable(
  "daily_spend",
  {
    apiKeyId: text("api_key_id")
      .notNull()
      .references(() => apiKeys.id),
    day: text().notNull(),
    amount: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.apiKeyId, table.day] }),
    check("spend_is_not_negative", sql`amount >= 0`),
  ],
);

/** A request that was over budget, and what a person made of it. What it asks for never changes. */
export const approvals = sqliteTable(
  "approvals",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    accountId: text("account_id")
      .notNull()
      .references(() => accounts.id),
    apiKeyId: text("api_key_id")
      .notNull()
      .references(() => apiKeys.id),
    operation: text().notNull(),
    route: text().notNull(),
    fingerprint: text().notNull(),
    description: text().notNull(),
    cost: integer().notNull(),
    currency: text().notNull(),
    status: text({ enum: ["pending", "approved", "denied", "used", "superseded"] }).notNull(),
    decidedBy: text("decided_by"),
    decidedAt: text("decided_at"),
    /** An admin's approval passes the parent's budget too. An owner's passes only the key's own. */
    byAdmin: integer("by_admin", { mode: "boolean" }).notNull().default(false),
    createdAt: text("created_at").notNull(),
    expiresAt: text("expires_at").notNull(),
  },
  (table) => [
    index("approvals_by_key").on(table.apiKeyId, table.expiresAt),
    index("approvals_by_account").on(table.accountId),
    index("approvals_by_expiry").on(table.expiresAt),
  ],
);
