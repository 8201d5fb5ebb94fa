import * as z from "zod";
import { timestamp } from "../../core/output.ts";
import { Order } from "../orders/schemas.ts";

export const Event = z
  .object({
    id: z.string().describe("The event's id, which starts with evt_. Poll on with it as 'after'."),
    type: z
      .enum(["order.created", "order.confirmed", "order.shipped", "order.cancelled"])
      .describe("What happened."),
    created_at: timestamp("When it happened"),
    order: Order.describe("The order as it stood just then."),
  })
  .meta({ id: "Event" });
export type Event = z.output<typeof Event>;

export const WebhookFailure = z.object({
  event_id: z.string().describe("The id of the event that was being sent."),
  at: timestamp("When the try failed"),
  reason: z
    .enum(["unreachable", "timeout", "redirect", "error_status"])
    .describe("Why it failed. Only a 2xx counts as delivered, and redirects are not followed."),
  status: z.int().nullable().describe("The receiver's HTTP status, or null if there was none."),
});
export type WebhookFailure = z.output<typeof WebhookFailure>;
