// The calls to Stripe about a Checkout Session. Each is safe to repeat, and none touches D1.
import type Stripe from "stripe";
import * as z from "zod";
import { type Refusal, stripeAmount } from "./amount.ts";
import type { BilledOrder } from "./ledger.ts";
import { describeFailure, failureOf } from "./stripe.ts";
import type { Checkout } from "./tables.ts";

type Session = Stripe.Checkout.Session;

/** What Stripe says of a session. */
export type SessionNews =
  | { state: "open"; sessionId: string; url: string }
  | { state: "processing"; sessionId: string }
  | { state: "closed"; sessionId?: string; refusal?: Refusal; cause?: string }
  | {
      state: "paid";
      sessionId: string;
      paymentIntentId: string;
      amount: number | null;
      currency: string | undefined;
    };

/** All that these calls need of a checkout, and so the input of the tasks that make them. */
export const SessionRef = z.object({
  id: z.string(),
  sessionId: z.string().nullable(),
  params: z.custom<Checkout["params"]>(),
  createdAt: z.string(),
});
export type SessionRef = z.output<typeof SessionRef>;

// Stripe allows 30 minutes to 24 hours. The margins are for retries, and for clocks that differ.
const SHORTEST_LIFE_SECONDS = 35 * 60;
const LONGEST_LIFE_SECONDS = 23 * 3600;
const CLOCK_MARGIN_SECONDS = 300;

const REFUSALS: Record<string, Refusal> = {
  amount_too_small: "too_small",
  amount_too_large: "too_large",
};

const unixTime = (time: string): number => Math.ceil(Date.parse(time) / 1000);

export function sessionParams(
  checkoutId: string,
  order: BilledOrder,
  now: string,
): Checkout["params"] {
  const { url, due_by } = order.payment;
  const metadata = { checkout_id: checkoutId, order_id: order.id };
  const timeLeft = unixTime(due_by) - unixTime(now);
  const life = Math.min(Math.max(timeLeft, SHORTEST_LIFE_SECONDS), LONGEST_LIFE_SECONDS);
  // One line for the total, since the price of a single unit may be one that Stripe cannot take.
  const price_data = {
    currency: order.currency.toLowerCase(),
    unit_amount: stripeAmount(order),
    product_data: { name: `Order ${order.id}` },
  };
  return {
    mode: "payment",
    line_items: [{ quantity: 1, price_data }],
    adaptive_pricing: { enabled: false },
    client_reference_id: order.id,
    metadata,
    payment_intent_data: { metadata },
    expires_at: unixTime(now) + life,
    success_url: `${url}?returned`,
    cancel_url: url,
  };
}

export function newsOf(session: Session, { hasFailed = false } = {}): SessionNews {
  const { id: sessionId, status, url, payment_intent: intent } = session;
  const expanded = typeof intent === "string" ? { id: intent, status: "unknown" } : intent;
  if (session.payment_status === "paid" && expanded) {
    const { amount_total: amount, currency } = session;
    const paymentIntentId = expanded.id;
    return { state: "paid", sessionId, paymentIntentId, amount, currency: currency?.toUpperCase() };
  }
  if (status === "open" && url) return { state: "open", sessionId, url };

  // When a delayed method fails, its session stays complete and unpaid.
  const isOver = hasFailed || /^(canceled|requires_payment_method)$/.test(expanded?.status ?? "");
  return { state: status === "expired" || isOver ? "closed" : "processing", sessionId };
}

/** A checkout's session as it stands. If Stripe has none yet, this creates it. */
export const askStripe = (stripe: Stripe, checkout: SessionRef): Promise<SessionNews> =>
  checkout.sessionId ? retrieve(stripe, checkout.sessionId) : create(stripe, checkout);

/** Never answers `open`. Expiring races with paying, and Stripe says which came first. */
export async function closeSession(stripe: Stripe, checkout: SessionRef): Promise<SessionNews> {
  const before = await askStripe(stripe, checkout);
  if (before.state !== "open") return before;
  try {
    return newsOf(await stripe.checkout.sessions.expire(before.sessionId));
  } catch (error) {
    const after = await retrieve(stripe, before.sessionId);
    if (after.state === "open") throw error;
    return after;
  }
}

async function retrieve(stripe: Stripe, sessionId: string): Promise<SessionNews> {
  try {
    const expand = ["payment_intent"];
    return newsOf(await stripe.checkout.sessions.retrieve(sessionId, { expand }));
  } catch (error) {
    // The secret key is now another account's, or has gone from test mode to live.
    if (failureOf(error).code === "resource_missing") return { state: "closed", sessionId };
    throw error;
  }
}

async function create(stripe: Stripe, checkout: SessionRef): Promise<SessionNews> {
  const { id, params } = checkout;
  let session: Stripe.Response<Session>;
  try {
    session = await stripe.checkout.sessions.create(params, { idempotencyKey: id });
  } catch (error) {
    const { kind, code = "" } = failureOf(error);
    const cause = describeFailure(error);
    if (kind === "unsettled") throw error;
    if (kind === "refused") return { state: "closed", refusal: REFUSALS[code] ?? "other", cause };
    return (await search(stripe, checkout)) ?? { state: "closed", cause };
  }
  // A saved answer shows the session as it was then.
  const isReplay = session.lastResponse.headers["idempotent-replayed"] === "true";
  return isReplay ? retrieve(stripe, session.id) : newsOf(session);
}

/** Finds the session that a 500 may have left behind. Nobody has had its URL, so it is unpaid. */
async function search(stripe: Stripe, checkout: SessionRef): Promise<SessionNews | undefined> {
  const created = { gte: unixTime(checkout.createdAt) - CLOCK_MARGIN_SECONDS };
  const open = stripe.checkout.sessions.list({ status: "open", created, limit: 100 });
  for await (const session of open) {
    if (session.metadata?.checkout_id === checkout.id) return newsOf(session);
  }
}
