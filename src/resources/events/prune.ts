import { and, eq, exists, gt, gte, lt, lte, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Runtime } from "../../core/context.ts";
import { db, selectJson } from "../../core/sql/select.ts";
import { defineSweep } from "../../core/sql/sweep.ts";
import { doneSeq } from "./outbox.ts";
import { events } from "./tables.ts";

export const RETENTION_DAYS = 30;

const sweep = defineSweep<{ cutoff: string; hasWebhook: true | undefined }>(events, (v) => {
  // The old events are those before the first young one, which needs no index on the time.
  const firstYoung = db
    .select({ seq: events.seq })
    .from(events)
    .where(gte(events.createdAt, v.cutoff))
    .orderBy(events.seq)
    .limit(1);
  const oldBelow = sql`coalesce(${firstYoung}, ${Number.MAX_SAFE_INTEGER})`;

  // An account keeps its last old event: a quiet poller is still holding that one's id.
  const later = alias(events, "later");
  const laterOldEvents = selectJson({})
    .from(later)
    .where(
      and(
        eq(later.accountId, events.accountId),
        gt(later.seq, events.seq),
        lt(later.seq, oldBelow),
      ),
    );
  return and(
    lt(events.seq, oldBelow),
    v.hasWebhook && lte(events.seq, doneSeq),
    exists(laterOldEvents),
  );
});

export function pruneEvents(runtime: Runtime): Promise<void> {
  return sweep(runtime, {
    cutoff: new Date(Date.now() - RETENTION_DAYS * 86_400_000).toISOString(),
    hasWebhook: runtime.settings.WEBHOOK_URL ? true : undefined,
  });
}
