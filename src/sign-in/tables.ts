import { index, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { apiKeys } from "#core";

/** A signed-in browser. It acts as one API key. */
export const sessions = sqliteTable(
  "sessions",
  {
    tokenHash: text("token_hash").primaryKey(),
    keyId: text("key_id")
      .notNull()
      .references(() => apiKeys.id),
    expiresAt: text("expires_at").notNull(),
  },
  (table) => [index("sessions_by_expiry").on(table.expiresAt)],
);
