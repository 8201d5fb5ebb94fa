import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { WebhookFailure } from "./schemas.ts";

/** One row, once the webhook has been tried. It is in D1 so that a restore rewinds it too. */
export const webhookProgress = sqliteTable("webhook_progress", {
  id: integer().primaryKey(),
  /** Every event up to this `seq` has become a delivery, or was skipped. */
  queuedSeq: integer("done_seq").notNull().default(0),
  /** Failed tries of the next event, from before deliveries were tasks. */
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
