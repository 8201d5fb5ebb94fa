import { and, eq, gt, gte, inArray, lt, lte, max, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import {
  db,
  defineQuery,
  events,
  lookUp,
  type Placeholders,
  ROWS_PER_DELETE,
  type Runtime,
  selectJson,
  sweep,
} from "#core";
import { queuedSeq } from "./outbox.ts";
import { hasWebhook } from "./settings.ts";
import { eventPruning as pruning } from "./tables.ts";

export const RETENTION_DAYS = 30;

/** After this `seq`, no event is missing. */
export const lastPrunedSeq = lookUp(pruning.deletedSeq, undefined);

type Step = { cutoff: string; hasWebhook: true | undefined };

/**
 * Walks over the next events that have grown old. Each takes the place of its account's event
 * before it, so an account keeps its last old event: a quiet poller still holds that one's id.
 */
const pruneSome = defineQuery((v: Placeholders<Step>) => {
  const next = db
    .select({ seq: events.seq, createdAt: events.createdAt })
    .from(events)
    .where(and(gt(events.seq, pruning.walkedSeq), v.hasWebhook && lte(events.seq, queuedSeq)))
    .orderBy(events.seq)
    .limit(ROWS_PER_DELETE)
    .as("next");
  const beforeYoung = db
    .select({ seq: sql`${next.seq} - 1` })
    .from(next)
    .where(gte(next.createdAt, v.cutoff))
    .limit(1);
  const last = db.select({ seq: max(next.seq) }).from(next);

  const earlier = alias(events, "earlier");
  const eventBefore = db
    .select({ seq: max(earlier.seq) })
    .from(earlier)
    .where(and(eq(earlier.accountId, events.accountId), lt(earlier.seq, events.seq)));
  const replaced = db
    .select({ seq: sql`${eventBefore}`.as("seq") })
    .from(events)
    .where(
      and(
        gt(events.seq, lookUp(pruning.startSeq, undefined)),
        lte(events.seq, lookUp(pruning.walkedSeq, undefined)),
      ),
    );

  return {
    writes: [
      db.update(pruning).set({
        startSeq: sql`${pruning.walkedSeq}`,
        walkedSeq: sql`coalesce(${beforeYoung}, ${last}, ${pruning.walkedSeq})`,
      }),
      db.update(pruning).set({
        deletedSeq: sql`max(${pruning.deletedSeq}, (select coalesce(max(seq), 0) from ${replaced}))`,
      }),
      db.delete(events).where(inArray(events.seq, replaced)),
    ],
    rows: selectJson({ rows: sql<number>`${pruning.walkedSeq} - ${pruning.startSeq}` }).from(
      pruning,
    ),
  };
});

export function pruneEvents(runtime: Runtime): Promise<void> {
  const cutoff = new Date(Date.now() - RETENTION_DAYS * 86_400_000).toISOString();
  return sweep(() =>
    pruneSome(runtime, { cutoff, hasWebhook: hasWebhook(runtime.env) || undefined }),
  );
}
