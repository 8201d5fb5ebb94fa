import { sql } from "drizzle-orm";
import { check, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { apiKeys } from "#core";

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
