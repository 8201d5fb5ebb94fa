import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Event, WebhookFailure } from "./schemas.ts";

/** The feed, and the webhook's outbox. A row commits with the change that it reports. */
export const events = sqliteTable(
  "events",
  {
    seq: integer().primaryKey({ autoIncrement: true }),
    id: text().notNull().unique(),
    accountId: text("account_id").notNull(),
    type: text().$type<Event["type"]>().notNull(),
    order: text({ mode: "json" }).$type<Event["order"]>().notNull(),
    createdAt: text("created_at").notNull(),
  },
  (table) => [index("events_by_account").on(table.accountId)],
);

/** One row, once the webhook has been tried. It is in D1 so that a restore rewinds it too. */
export const webhookProgress = sqliteTable("webhook_progress", {
  id: integer().primaryKey(),
  /** Every event up to this `seq` was delivered or skipped. */
  doneSeq: integer("done_seq").notNull().default(0),
  /** Failed tries of the next event. */
  failures: integer().notNull().default(0),
  lastFailure: text("last_failure", { mode: "json" }).$type<WebhookFailure>(),
});

/** One row, which its migration puts in. Each value is the `seq` of an event. */
export const eventPruning = sqliteTable("event_pruning", {
  id: integer().primaryKey(),
  /** Pruning has walked this far, and its last step began after `startSeq`. */
  walkedSeq: integer("walked_seq").notNull().default(0),
  startSeq: integer("start_seq").notNull().default(0),
  /** The newest event that it has deleted. */
  deletedSeq: integer("deleted_seq").notNull().default(0),
});
