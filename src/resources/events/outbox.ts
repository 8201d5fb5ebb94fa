// How far the webhook has got through the events table.
import { eq, gt, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { db, lookUp } from "../../core/sql/select.ts";
import { events, webhookProgress as progress } from "./tables.ts";

export const doneSeq = sql<number>`coalesce(${lookUp(progress.doneSeq, undefined)}, 0)`;

export const failures = sql<number>`coalesce(${lookUp(progress.failures, undefined)}, 0)`;

export const isWaiting = gt(events.seq, doneSeq);

export const nextEventId = sql<string | null>`${db
  .select({ id: events.id })
  .from(events)
  .where(isWaiting)
  .orderBy(events.seq)
  .limit(1)}`;

/** By id, since a restore gives an event's `seq` to another. One that is gone counts as done. */
const seqOf = (eventId: SQL): SQL =>
  sql`coalesce(${lookUp(events.seq, eq(events.id, eventId))}, 0)`;

/** Never moves back, so a late delivery cannot undo a skip. */
export const markDone = (eventId: SQL, seq = seqOf(eventId)): SQLWrapper =>
  db
    .insert(progress)
    .values({ id: 1, doneSeq: seq })
    .onConflictDoUpdate({
      target: progress.id,
      set: { doneSeq: seq, failures: 0 },
      setWhere: gt(seq, progress.doneSeq),
    });

/** Does nothing if the event was skipped while it was being tried. */
export const markFailed = (eventId: SQL, lastFailure: SQL, seq = seqOf(eventId)): SQLWrapper =>
  db
    .insert(progress)
    .values({ id: 1, failures: 1, lastFailure })
    .onConflictDoUpdate({
      target: progress.id,
      set: { failures: sql`${progress.failures} + 1`, lastFailure },
      setWhere: gt(seq, progress.doneSeq),
    });
