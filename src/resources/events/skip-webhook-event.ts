import { eq, sql } from "drizzle-orm";
import {
  db,
  defineWrite,
  events,
  fields,
  INVALID_TRANSITION,
  id,
  notFound,
  type Outline,
  type Problem,
  removeTask,
  tasks,
} from "#core";
import { deliveryIdOf, eventJson, firstUnqueuedSeq, markQueued } from "./outbox.ts";
import { type AnyEvent, eventSchemaOf } from "./schemas.ts";

const eventNotFound = notFound("event", "getWebhook", "event_id");

const notNext = (isWaiting: boolean): Problem<"INVALID_TRANSITION"> =>
  INVALID_TRANSITION({
    detail:
      `The event is ${isWaiting ? "waiting behind an older one" : "already delivered or skipped"}. ` +
      "Only an event that is next to be sent can be skipped.",
    advice: "Read 'next_event_id' from getWebhook, and skip that only if it is still stuck.",
  });

export const skipWebhookEvent = (outline: Outline) =>
  defineWrite({
    id: "skipWebhookEvent",
    route: "POST /webhook/skip",
    scope: "admin",
    consequence: "irreversible",
    summary: "Give up on delivering an event",
    description:
      "Call this when the receiver will never accept an event, which holds up the later ones of " +
      "its record. It returns the event, which stays in listEvents.",
    input: fields({ event_id: id("evt", "The event to skip: next_event_id, from getWebhook") }),
    example: { event_id: "evt_01a2b3c4d5e6f708192a3b4c5d6e7f80" },
    output: eventSchemaOf(outline),
    problems: [eventNotFound, notNext(false)],

    async handler({ input, read }) {
      const [[delivery], [event]] = await Promise.all([
        read(
          db
            .select({ id: tasks.id, event: tasks.input, isWaiting: sql`${tasks.runAt} is null` })
            .from(tasks)
            .where(eq(tasks.id, deliveryIdOf(input.event_id))),
        ),
        read(
          db
            .select({ seq: events.seq, json: sql<string>`(${eventJson})`, next: firstUnqueuedSeq })
            .from(events)
            .where(eq(events.id, input.event_id)),
        ),
      ]);
      if (delivery) {
        if (delivery.isWaiting) throw notNext(true);
        return { writes: removeTask(delivery.id), data: delivery.event as AnyEvent };
      }
      if (!event) throw eventNotFound;
      if (event.seq !== event.next) throw notNext(event.seq > (event.next ?? Infinity));
      return { writes: [markQueued(sql`${event.seq}`)], data: JSON.parse(event.json) };
    },
  });
