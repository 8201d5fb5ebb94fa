import { index, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { apiKeys } from "#core";

/** What a person allowed. */
export interface Terms {
  name: string;
  scopes: string[];
  spending_limit: { amount: number; period: "day" | "month" };
  expires_at: string;
}

/** Authorization codes. Clients and tokens need no table: an id holds one, and the other is a key. */
export const oauthCodes = sqliteTable(
  "oauth_codes",
  {
    codeHash: text("code_hash").primaryKey(),
    clientId: text("client_id").notNull(),
    redirectUri: text("redirect_uri").notNull(),
    codeChallenge: text("code_challenge").notNull(),
    parentKeyId: text("parent_key_id")
      .notNull()
      .references(() => apiKeys.id),
    terms: text({ mode: "json" }).$type<Terms>().notNull(),
    expiresAt: text("expires_at").notNull(),
    /** When it was used, and the key that it gave. */
    redeemed: text({ mode: "json" }).$type<{ at: string; keyId: string }>(),
  },
  (table) => [index("oauth_codes_by_expiry").on(table.expiresAt)],
);
