// An order with its checkouts. Every handler here reads all of it, so any two that race are
// committed one after the other.
import { eq } from "drizzle-orm";
import { db, type Read, type Write } from "#core";
import { selectOrder } from "../orders/queries.ts";
import type { Payment } from "../orders/schemas.ts";
import { type OrderRow, orders } from "../orders/tables.ts";
import { paymentEvents } from "./events.ts";
import { type Checkout, checkouts } from "./tables.ts";

export type BilledOrder = OrderRow & { payment: Payment };

export const isBilled = (order: OrderRow | undefined): order is BilledOrder =>
  Boolean(order?.payment);

export const readCheckouts = (orderId: string, read: Read): Promise<Checkout[]> =>
  read(db.select().from(checkouts).where(eq(checkouts.orderId, orderId)));

export async function readLedger(
  orderId: string,
  read: Read,
): Promise<{ order: BilledOrder; all: Checkout[] }> {
  const [[order], all] = await Promise.all([
    read(db.select().from(orders).where(eq(orders.id, orderId))),
    readCheckouts(orderId, read),
  ]);
  if (!isBilled(order)) throw new Error("The order has no payment");
  return { order, all };
}

/** Nothing for a checkout of another deployment, which may share the Stripe account. */
export async function readLedgerOf(
  checkoutId: string,
  read: Read,
): Promise<{ order: BilledOrder; checkout: Checkout; others: Checkout[] } | undefined> {
  const [checkout] = await read(db.select().from(checkouts).where(eq(checkouts.id, checkoutId)));
  if (!checkout) return;
  const { order, all } = await readLedger(checkout.orderId, read);
  return { order, checkout, others: all.filter(({ id }) => id !== checkoutId) };
}

export const updateCheckout = ({ id }: Checkout, changes: Partial<Checkout>): Write =>
  db.update(checkouts).set(changes).where(eq(checkouts.id, id));

/** Every change of a payment's status goes through here, and so is an event. */
export function setStatus(order: BilledOrder, status: Payment["status"], now: string): Write[] {
  if (status === order.payment.status) return [];
  return [
    db
      .update(orders)
      .set({ payment: { ...order.payment, status }, updatedAt: now })
      .where(eq(orders.id, order.id)),
    paymentEvents.updated.record(selectOrder(order.id)),
  ];
}
