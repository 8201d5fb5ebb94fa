import { count, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { db, defineRead, events, fields, tasks } from "#core";
import { firstUnqueuedSeq, isDelivery, isUnqueued, oldestDeliverySeq } from "./outbox.ts";
import { WebhookFailure } from "./schemas.ts";
import { hasWebhook } from "./settings.ts";
import { webhookProgress } from "./tables.ts";

const MOST_COUNTED = 1000;

export const getWebhook = defineRead({
  id: "getWebhook",
  route: "GET /webhook",
  scope: "admin",
  summary: "See how the webhook is doing",
  description: "Call this when events are not arriving, for the backlog and the last failure.",
  input: fields({}),
  output: z.object({
    enabled: z.boolean().describe("Whether the setting WEBHOOK_URL is set."),
    backlog: z.int().describe(`Events not yet delivered. Counting stops at ${MOST_COUNTED}.`),
    next_event_id: z.string().nullable().describe("The oldest such event's id, or null."),
    failed_tries: z.int().describe("How many tries of that event have failed."),
    last_failure: WebhookFailure.nullable().describe("The latest failure of any event, or null."),
  }),

  async handler({ env, read }) {
    const undelivered = db
      .select({ seq: tasks.seq })
      .from(tasks)
      .where(isDelivery)
      .unionAll(db.select({ seq: events.seq }).from(events).where(isUnqueued))
      .limit(MOST_COUNTED);
    const [[counted], [delivery], [unqueued], [progress]] = await Promise.all([
      read(db.select({ backlog: count() }).from(undelivered.as("undelivered"))),
      read(
        db
          .select({ id: sql<string>`${tasks.input} ->> 'id'`, failedTries: tasks.failedTries })
          .from(tasks)
          .where(eq(tasks.seq, oldestDeliverySeq)),
      ),
      read(db.select({ id: events.id }).from(events).where(eq(events.seq, firstUnqueuedSeq))),
      read(db.select().from(webhookProgress).where(eq(webhookProgress.id, 1))),
    ]);
    return {
      data: {
        enabled: hasWebhook(env),
        backlog: counted?.backlog ?? 0,
        next_event_id: (delivery ?? unqueued)?.id ?? null,
        failed_tries: delivery?.failedTries ?? progress?.failures ?? 0,
        last_failure: progress?.lastFailure ?? null,
      },
    };
  },
});
