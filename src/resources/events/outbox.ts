// Events become deliveries when the task runner next looks, not in the write that records them. So
// a write pays nothing for the webhook, and one that is turned on late starts from the oldest kept.

import { and, eq, gt, isNotNull, lt, min, type SQL, sql } from "drizzle-orm";
import { db, events, insertTasks, lookUp, tasks, type Write } from "#core";
import type { AnyEvent } from "./schemas.ts";
import { webhookProgress as progress } from "./tables.ts";

export const DELIVERY = "deliverEvent";
const EVENTS_PER_LOOK = 500;

export const eventJson = sql<AnyEvent>`json_object(
  'id', ${events.id}, 'type', ${events.type}, 'created_at', ${events.createdAt},
  substr(${events.type}, 1, instr(${events.type}, '.') - 1), json(${events.data}))`;

export const queuedSeq = sql<number>`coalesce(${lookUp(progress.queuedSeq, undefined)}, 0)`;

export const isUnqueued = gt(events.seq, queuedSeq);

export const firstUnqueuedSeq = sql<number | null>`${db
  .select({ seq: min(events.seq) })
  .from(events)
  .where(isUnqueued)}`;

export const deliveryIdOf = (eventId: unknown): SQL<string> => sql`'task_' || ${eventId}`;

/** A range of the index on ids. */
export const isDelivery = and(gt(tasks.id, "task_evt_"), lt(tasks.id, "task_evt`"));

/** The oldest is always the first of its lane. */
export const oldestDeliverySeq = sql<number | null>`${db
  .select({ seq: min(sql`+${tasks.seq}`) })
  .from(tasks)
  .where(and(eq(tasks.type, DELIVERY), isNotNull(tasks.runAt)))}`;

/** `seq` is a query, which may have no row. */
export const markQueued = (seq: SQL): Write =>
  db
    .insert(progress)
    .select(sql`select 1, seq, 0, null from (select ${seq} as seq) where seq is not null`)
    .onConflictDoUpdate({
      target: progress.id,
      set: { queuedSeq: sql`excluded.done_seq`, failures: 0 },
    });

/** One record's events share a lane, so that they arrive in order. */
export function queueDeliveries(now: SQL): Write[] {
  const next = sql`(select ${events.seq} as position, ${deliveryIdOf(events.id)} as id,
    ${eventJson} as input, 'webhook ' || coalesce(${events.data} ->> 'id', ${events.accountId}) as lane,
    ${now} as at
    from ${events} where ${isUnqueued} order by ${events.seq} limit ${sql.raw(`${EVENTS_PER_LOOK}`)})`;
  return [insertTasks(DELIVERY, next, now), markQueued(sql`(select max(position) from ${next})`)];
}
