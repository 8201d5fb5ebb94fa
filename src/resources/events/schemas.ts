import * as z from "zod";
import { memberOf, type Outline, timestamp } from "#core";

/** The client knows the resources, and puts the exact type in the place of this one. */
export interface AnyEvent {
  id: string;
  type: `${string}.${string}`;
  created_at: string;
}

const schemas = new WeakMap<Outline, z.ZodType<AnyEvent>>();

/** An event has one of the records: the one that its type begins with. */
export const eventSchemaOf = (outline: Outline): z.ZodType<AnyEvent> =>
  schemas.getOrInsertComputed(outline, ({ events }) => {
    const byMember = Map.groupBy(events, ({ type }) => memberOf(type));
    const records = byMember.entries().map(([member, kinds]) => {
      const options = [...new Set(kinds.map(({ schema }) => schema))];
      const record = (options.length > 1 ? z.union(options) : (options[0] as z.ZodType)).describe(
        `The ${member} as it stood just then.`,
      );
      return [member, byMember.size > 1 ? record.optional() : record];
    });
    const type = events.length > 0 ? z.enum(events.map((event) => event.type)) : z.string();
    const event = z.object({
      id: z
        .string()
        .describe("The event's id, which starts with evt_. Poll on with it as 'after'."),
      type: type.describe("What happened."),
      created_at: timestamp("When it happened"),
      ...Object.fromEntries(records),
    });
    return event.meta({ id: "Event" }) as z.ZodType as z.ZodType<AnyEvent>;
  });

export const WebhookFailure = z.object({
  event_id: z.string().describe("The id of the event that was being sent."),
  at: timestamp("When the try failed"),
  reason: z
    .enum(["unreachable", "timeout", "redirect", "error_status"])
    .describe("Why it failed. Only a 2xx counts as delivered, and redirects are not followed."),
  status: z.int().nullable().describe("The receiver's HTTP status, or null if there was none."),
});
export type WebhookFailure = z.output<typeof WebhookFailure>;
