import { and, eq, sql } from "drizzle-orm";
import { fields, id } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { INVALID_TRANSITION, notFound } from "../../core/problems/catalogue.ts";
import type { Problem } from "../../core/problems/problem.ts";
import { guard, mustExist } from "../../core/sql/guard.ts";
import { jsonBoolean, selectJson } from "../../core/sql/select.ts";
import { isWaiting, markDone, nextEventId } from "./outbox.ts";
import { eventMembers } from "./queries.ts";
import { Event } from "./schemas.ts";
import { events } from "./tables.ts";
import { wakeWebhook } from "./wake.ts";

const eventNotFound = notFound("event", "getWebhook", "event_id");

const notNext = ({ waiting }: { waiting: boolean }): Problem<"INVALID_TRANSITION"> =>
  INVALID_TRANSITION({
    detail:
      `The event is ${waiting ? "waiting behind an older one" : "already delivered or skipped"}. ` +
      "Only the oldest undelivered event can be skipped.",
    advice: "Read 'next_event_id' from getWebhook, and skip that only if it is still stuck.",
  });

export const skipWebhookEvent = defineWrite({
  id: "skipWebhookEvent",
  route: "POST /webhook/skip",
  scope: "admin",
  summary: "Give up on delivering an event",
  description:
    "Call this when the receiver will never accept the oldest undelivered event, which holds up " +
    "all the rest. It returns that event, for you to handle another way. It stays in listEvents.",
  input: fields({ event_id: id("evt", "The event to skip: next_event_id, from getWebhook") }),
  example: { event_id: "evt_01a2b3c4d5e6f708192a3b4c5d6e7f80" },
  output: Event,
  problems: [eventNotFound, notNext({ waiting: false })],

  values: (input) => input,
  plan: (v) => {
    const isThis = eq(events.id, v.event_id);
    return {
      guards: [
        mustExist(events, isThis, eventNotFound),
        guard(
          selectJson({ waiting: jsonBoolean(isWaiting) })
            .from(events)
            .where(and(isThis, sql`${v.event_id} is not ${nextEventId}`)),
          notNext,
        ),
      ],
      writes: [markDone(v.event_id)],
      result: selectJson(eventMembers).from(events).where(isThis),
    };
  },
  afterCommit: (_, context) => wakeWebhook(context, { endBackoff: true }),
});
