import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { accounts } from "#core";

export const notes = sqliteTable(
  "notes",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    account_id: text()
      .notNull()
      .references(() => accounts.id),
    title: text().notNull(),
    body: text(),
    created_at: text().notNull(),
  },
  (table) => [
    index("notes_by_account").on(table.account_id),
    uniqueIndex("notes_by_title").on(table.account_id, table.title),
  ],
);
