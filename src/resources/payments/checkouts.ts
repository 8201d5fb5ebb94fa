// What a session's news does to its order, whether a callback, a task or the pay page brought it,
// and the tasks that fetch the news when no callback does.
import type { SQL } from "drizzle-orm";
import * as z from "zod";
import { defineTask, type HandlerContext, type Write } from "#core";
import { selectOrder } from "../orders/queries.ts";
import { stepWrites } from "../orders/step.ts";
import { stripeAmount } from "./amount.ts";
import { paymentEvents } from "./events.ts";
import { type BilledOrder, readLedger, readLedgerOf, setStatus, updateCheckout } from "./ledger.ts";
import { refund } from "./refunds.ts";
import { askStripe, closeSession, type SessionNews, SessionRef } from "./sessions.ts";
import { hasStripe } from "./settings.ts";
import { inAnHour, withStripe } from "./stripe.ts";
import { type Checkout, isBefore, isPayable } from "./tables.ts";

export async function recordSession(
  checkoutId: string,
  news: SessionNews,
  context: HandlerContext,
): Promise<Write[]> {
  const ledger = await readLedgerOf(checkoutId, context.read);
  if (!ledger) return [];
  const { order, checkout, others } = ledger;
  const { sessionId = null } = news;
  // Not about its session. A slow request may even report none, after a racing one has found it.
  if (checkout.sessionId && checkout.sessionId !== sessionId) return [];
  if (!isBefore(checkout.state, news.state)) return [];

  const { now } = context;
  const { status } = order.payment;
  const moved = updateCheckout(checkout, { state: news.state, sessionId });
  const dueAgain = (): Write[] =>
    checkout.state === "processing" && status === "processing"
      ? [...setStatus(order, "due", now), expireWhenDue(order.id, order.payment.due_by)]
      : [];

  switch (news.state) {
    // If the payment is no longer due, whatever ended it has already enqueued the closing.
    case "open":
      return [moved];
    case "processing":
      return [
        moved,
        followLater(checkout, now),
        ...(status === "due" ? setStatus(order, "processing", now) : []),
      ];
    case "closed":
      return [moved, ...dueAgain()];
    case "paid": {
      const { paymentIntentId, amount, currency } = news;
      const paid = { ...checkout, paymentIntentId };
      const taken = updateCheckout(checkout, { state: "paid", sessionId, paymentIntentId });
      const isAwaited = status === "due" || status === "processing";
      const isRight = amount === stripeAmount(order) && currency === order.currency;
      return isAwaited && isRight
        ? [taken, ...(await accept(order, others, context))]
        : [taken, ...refund(order, paid, now), ...dueAgain()];
    }
  }
}

async function accept(
  order: BilledOrder,
  others: Checkout[],
  context: HandlerContext,
): Promise<Write[]> {
  const payment = { ...order.payment, status: "paid" as const };
  return [
    ...(await stepWrites("confirmOrder", order, context, { payment })),
    paymentEvents.updated.record(selectOrder(order.id)),
    ...others.filter(isPayable).map((other) => close(other)),
  ];
}

/** Cancels an order that is still unpaid. It needs no secrets unless a session is open. */
export const expirePayment = defineTask({
  id: "expirePayment",
  input: z.object({ order_id: z.string() }),
  run() {},
  async onResult(context): Promise<{ writes: Write[] } | undefined> {
    const { input, read } = context;
    const { order, all } = await readLedger(input.order_id, read);
    if (order.payment.status !== "due") return;
    const open = all.find(({ state }) => state === "open");
    if (!open) return { writes: await stepWrites("cancelOrder", order, context) };

    // It may have been paid without our hearing. The lane brings us back once Stripe has answered.
    const lane = `expiry of ${order.id}`;
    return { writes: [close(open, lane), expirePayment.enqueue(input, { lane })] };
  },
});

export const expireWhenDue = (
  orderId: string | SQL<string>,
  at: string | SQL,
  onlyIf?: SQL,
): Write => expirePayment.enqueue({ order_id: orderId }, { at, onlyIf });

export const closeCheckout = defineTask({
  id: "closeCheckout",
  input: SessionRef,
  isEnabled: hasStripe,
  run: ({ input, env }) => withStripe(env, (stripe) => closeSession(stripe, input)),
  onResult: async (context): Promise<{ writes: Write[] }> => ({
    writes: await recordSession(context.input.id, context.result, context),
  }),
});

export const close = (checkout: SessionRef, lane?: string): Write =>
  closeCheckout.enqueue(SessionRef.parse(checkout), { lane });

/** A delayed method can take days, and its order does not expire meanwhile. */
export const followCheckout = defineTask({
  id: "followCheckout",
  input: SessionRef,
  isEnabled: hasStripe,
  run: ({ input, env }) => withStripe(env, (stripe) => askStripe(stripe, input)),
  async onResult(context): Promise<{ writes: Write[] }> {
    const { input, result, now } = context;
    if (result.state === "processing") return { writes: [followLater(input, now)] };
    return { writes: await recordSession(input.id, result, context) };
  },
});

const followLater = (checkout: SessionRef, now: string): Write =>
  followCheckout.enqueue(SessionRef.parse(checkout), { at: inAnHour(now) });
