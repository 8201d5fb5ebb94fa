// Taking a person to Stripe. A checkout commits before its session is created, and the session's
// URL leaves only after that has committed too. So racing requests share one session, and no
// session can be paid that a cancellation does not know of.
import { and, eq, inArray, isNotNull, isNull, sql } from "drizzle-orm";
import {
  commitInBackground,
  db,
  defineQuery,
  type HandlerContext,
  nested,
  newId,
  type RequestContext,
  selectJson,
  type Write,
} from "#core";
import type { Payment } from "../orders/schemas.ts";
import { orders } from "../orders/tables.ts";
import { type Refusal, refusalOf } from "./amount.ts";
import { recordSession } from "./checkouts.ts";
import { type BilledOrder, readLedger } from "./ledger.ts";
import { askStripe, type SessionNews, type SessionRef, sessionParams } from "./sessions.ts";
import { withStripe } from "./stripe.ts";
import { checkouts, isPayable } from "./tables.ts";

/** The first may find a session that has expired, and the second may meet a 500. */
const MAX_TRIES = 3;

const findBills = defineQuery<{ id: string }, Bill>((v) => {
  const { id, sessionId, params, createdAt } = checkouts;
  const underWay = selectJson({ id, sessionId, params, createdAt })
    .from(checkouts)
    .where(
      and(
        eq(checkouts.orderId, v.id),
        inArray(checkouts.state, ["creating", "open", "processing"]),
      ),
    );
  const { status, items, total, currency, payment } = orders;
  return {
    rows: selectJson({
      id: orders.id,
      status,
      items,
      total,
      currency,
      payment: sql<Payment>`json(${payment})`,
      checkout: nested(underWay),
    })
      .from(orders)
      .where(and(eq(orders.id, v.id), isNotNull(payment))),
  };
});

/** All that the pay page may know of an order, which leaves out its customer. */
export type Bill = Pick<
  BilledOrder,
  "id" | "status" | "items" | "total" | "currency" | "payment"
> & { checkout: SessionRef | null };

/** Why a payment that is due cannot go ahead. */
export type Trouble = Refusal | "off" | "unreachable" | "unconfirmed";

export const findBill = async (id: string, context: RequestContext): Promise<Bill | undefined> =>
  (await findBills(context, { id }))[0];

export const isDue = (payment: Payment | undefined, now = new Date().toISOString()): boolean =>
  payment?.status === "due" && now < payment.due_by;

const commit = (
  handler: (context: HandlerContext) => Promise<Write[]>,
  context: RequestContext,
): Promise<void> =>
  commitInBackground(
    { route: "pay" },
    async (given) => ({ writes: await handler(given) }),
    context,
  );

async function beginCheckout(orderId: string, { read, now }: HandlerContext): Promise<Write[]> {
  const { order, all } = await readLedger(orderId, read);
  if (!isDue(order.payment, now) || all.some(isPayable)) return [];
  const id = newId("chk");
  const params = sessionParams(id, order, now);
  // Nobody has had a URL for these, and they would pile up with every press of Pay.
  const cameToNothing = and(eq(checkouts.orderId, orderId), isNull(checkouts.sessionId));
  return [
    db.delete(checkouts).where(cameToNothing),
    db.insert(checkouts).values({ id, orderId, state: "creating", params, createdAt: now }),
  ];
}

/** Asks Stripe about a checkout, and records the answer. */
export async function refresh(checkout: SessionRef, context: RequestContext): Promise<SessionNews> {
  const news = await withStripe(context.env, (stripe) => askStripe(stripe, checkout));
  if (news.state === "closed") context.log.cause ??= news.cause;
  await commit((given) => recordSession(checkout.id, news, given), context);
  return news;
}

/** Where to pay, or why that cannot be done. Neither, if the payment is no longer due. */
export async function openSession(
  bill: Bill,
  context: RequestContext,
): Promise<{ url?: string; trouble?: Trouble }> {
  const refusal = refusalOf(bill);
  if (refusal) return { trouble: refusal };

  for (let tries = 1; tries <= MAX_TRIES; tries++) {
    await commit((given) => beginCheckout(bill.id, given), context);
    const before = await findBill(bill.id, context);
    if (!isDue(before?.payment)) return {};
    if (!before?.checkout) continue;

    const { checkout } = before;
    const news = await refresh(checkout, context);
    // An earlier request's parameters may be refused only for their age.
    const isNew = checkout.id !== bill.checkout?.id;
    if (news.state === "closed" && news.refusal && isNew) return { trouble: news.refusal };

    const after = await findBill(bill.id, context);
    if (!isDue(after?.payment)) return {};
    if (news.state === "open" && after?.checkout?.id === checkout.id) return { url: news.url };
  }
  return { trouble: "unreachable" };
}
