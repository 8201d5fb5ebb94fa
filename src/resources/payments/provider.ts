// What payments add to an order's own writes. None of it calls Stripe.
import { randomBytes } from "@noble/hashes/utils.js";
import { eq, isNotNull, sql } from "drizzle-orm";
import { lookUp } from "#core";
import type { PaymentProvider } from "../orders/payment-provider.ts";
import { orders } from "../orders/tables.ts";
import { close, expireWhenDue } from "./checkouts.ts";
import { isBilled, readCheckouts, setStatus } from "./ledger.ts";
import { refund } from "./refunds.ts";
import { hasStripe, settings } from "./settings.ts";
import { isPayable } from "./tables.ts";

export const stripeProvider: PaymentProvider = {
  request(orderId, { env, origin, now }) {
    if (!hasStripe(env)) return;
    const dueBy = Date.parse(now) + settings.of(env).PAYMENT_WINDOW_SECONDS * 1000;
    const url = `${origin}/pay/${orderId}/${randomBytes(16).toHex()}`;
    return { status: "due", url, due_by: new Date(dueBy).toISOString() };
  },

  onPlaced(orderId) {
    const dueBy = sql`${lookUp(orders.payment, eq(orders.id, orderId))} ->> 'due_by'`;
    return expireWhenDue(orderId, dueBy, isNotNull(dueBy));
  },

  // This goes by the order and not by the settings, so what is owed waits for removed secrets.
  async onStep(order, { read, now }) {
    if (!isBilled(order)) return [];
    const { status } = order.payment;
    if (status === "due" || status === "processing") {
      const payable = (await readCheckouts(order.id, read)).filter(isPayable);
      return [...setStatus(order, "void", now), ...payable.map((checkout) => close(checkout))];
    }
    if (status === "paid" && order.status === "cancelled") {
      const paid = (await readCheckouts(order.id, read)).filter(({ state }) => state === "paid");
      return paid.flatMap((checkout) => refund(order, checkout, now));
    }
    return [];
  },
};
