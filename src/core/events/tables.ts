import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** A row commits with the change that it reports. */
export const events = sqliteTable(
  "events",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    accountId: text("account_id").notNull(),
    type: text().notNull(),
    /** The record as it then stood. A rename of the column would fail writes during a deploy. */
    data: text("order", { mode: "json" }).notNull(),
    createdAt: text("created_at").notNull(),
  },
  (table) => [index("events_by_account").on(table.accountId)],
);
