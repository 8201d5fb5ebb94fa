import { sql } from "drizzle-orm";
import * as z from "zod";
import { fields } from "../../core/input/fields.ts";
import { defineRead } from "../../core/operations/read.ts";
import { jsonBoolean, lookUp, oneRow, selectJson } from "../../core/sql/select.ts";
import { failures, isWaiting, nextEventId } from "./outbox.ts";
import { WebhookFailure } from "./schemas.ts";
import { events, webhookProgress } from "./tables.ts";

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

  values: (_, { settings }) => ({ enabled: settings.WEBHOOK_URL !== undefined }),
  plan: (v) => {
    const waiting = selectJson({}).from(events).where(isWaiting).limit(MOST_COUNTED);
    const lastFailure = lookUp(webhookProgress.lastFailure, undefined);
    return {
      result: selectJson({
        enabled: jsonBoolean(v.enabled),
        backlog: sql<number>`(select count(*) from ${waiting})`,
        next_event_id: nextEventId,
        failed_tries: failures,
        last_failure: sql<WebhookFailure | null>`json(${lastFailure})`,
      }).from(oneRow),
    };
  },
});
