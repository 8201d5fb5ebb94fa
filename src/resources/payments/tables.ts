import { sql } from "drizzle-orm";
import { index, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type Stripe from "stripe";
import { orders } from "../orders/tables.ts";

/**
 * One try at paying an order: a Checkout Session at Stripe, and what became of its money. A state
 * never moves left, so news that is late or repeated changes nothing.
 *
 *   creating ─► open ─► processing ─► closed ─► paid ─► refunding ─► refunded ─► refund_failed
 */
export const CHECKOUT_STATES = [
  "creating",
  "open",
  "processing",
  "closed",
  "paid",
  "refunding",
  "refunded",
  "refund_failed",
] as const;
export type CheckoutState = (typeof CHECKOUT_STATES)[number];

export const checkouts = sqliteTable(
  "checkouts",
  {
    /** Also the idempotency key under which the session is created. */
    id: text().primaryKey(),
    orderId: text("order_id")
      .notNull()
      .references(() => orders.id),
    state: text({ enum: CHECKOUT_STATES }).notNull(),
    /** Frozen with the key, since Stripe refuses a key that comes back with other parameters. */
    params: text({ mode: "json" }).$type<Stripe.Checkout.SessionCreateParams>().notNull(),
    sessionId: text("session_id"),
    paymentIntentId: text("payment_intent_id"),
    createdAt: text("created_at").notNull(),
  },
  (table) => [
    index("checkouts_by_order").on(table.orderId),
    uniqueIndex("checkouts_under_way")
      .on(table.orderId)
      .where(sql`state in ('creating', 'open', 'processing')`),
  ],
);

export type Checkout = typeof checkouts.$inferSelect;

export const isBefore = (state: CheckoutState, other: CheckoutState): boolean =>
  CHECKOUT_STATES.indexOf(state) < CHECKOUT_STATES.indexOf(other);

/** Whether its session may still take a new payment. */
export const isPayable = ({ state }: Checkout): boolean => isBefore(state, "processing");
