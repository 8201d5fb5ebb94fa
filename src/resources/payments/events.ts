import { defineEvent } from "#core";
import { audience } from "../orders/events.ts";
import { Order } from "../orders/schemas.ts";

export const paymentEvents = {
  updated: defineEvent("order.payment_updated", Order, audience),
  /** Also for a second or a wrong payment, whose refund `payment.status` does not show. */
  refundFailed: defineEvent("order.refund_failed", Order, audience),
};
