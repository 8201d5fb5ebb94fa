import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";

/** The work that is not done yet. A row commits with the write that asks for it. */
export const tasks = sqliteTable(
  "tasks",
  {
    seq: integer().primaryKey(),
    id: text().notNull().unique(),
    type: text().notNull(),
    input: text({ mode: "json" }).notNull(),
    lane: text(),
    notBefore: text("not_before").notNull(),
    /** Null while it waits behind another in its lane, and once it has given up. */
    runAt: text("run_at"),
    failedTries: integer("failed_tries").notNull().default(0),
    failingSince: text("failing_since"),
    lastError: text("last_error"),
    gaveUpAt: text("gave_up_at"),
    createdAt: text("created_at").notNull(),
  },
  (table) => [
    index("tasks_by_due_time").on(table.type, table.runAt).where(sql`run_at is not null`),
    index("tasks_by_lane").on(table.lane).where(sql`lane is not null`),
    index("tasks_that_gave_up").on(table.seq).where(sql`gave_up_at is not null`),
  ],
);
