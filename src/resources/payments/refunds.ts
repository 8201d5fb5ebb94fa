// Giving back all of a payment: one for a cancelled order, or one that no order was waiting for.
import type Stripe from "stripe";
import * as z from "zod";
import { defineTask, type HandlerContext, type Write } from "#core";
import { selectOrder } from "../orders/queries.ts";
import { paymentEvents } from "./events.ts";
import { type BilledOrder, readLedgerOf, setStatus, updateCheckout } from "./ledger.ts";
import { hasStripe } from "./settings.ts";
import { failureOf, inAnHour, withStripe } from "./stripe.ts";
import { type Checkout, isBefore } from "./tables.ts";

/** Of several refunds for one order, the first of these that any is in speaks for all. */
const REFUND_STATES = ["refunding", "refund_failed", "refunded"] as const;
type RefundState = (typeof REFUND_STATES)[number];

export function refundStateOf({ status }: Stripe.Refund): RefundState {
  if (status === "succeeded") return "refunded";
  return status === "failed" || status === "canceled" ? "refund_failed" : "refunding";
}

/** An order that still needs its payment, or stands on it, shows no other payment's refund. */
const showsRefunds = ({ status, payment }: BilledOrder): boolean =>
  status === "cancelled" || (status !== "pending" && payment.status !== "paid");

export const refund = (order: BilledOrder, checkout: Checkout, now: string): Write[] => [
  updateCheckout(checkout, { state: "refunding" }),
  refundCheckout.enqueue({ id: checkout.id, paymentIntentId: String(checkout.paymentIntentId) }),
  ...(showsRefunds(order) ? setStatus(order, "refunding", now) : []),
];

export async function recordRefund(
  checkoutId: string,
  state: RefundState,
  { read, now }: HandlerContext,
): Promise<Write[]> {
  const ledger = await readLedgerOf(checkoutId, read);
  if (!ledger) return [];
  const { order, checkout, others } = ledger;
  if (isBefore(checkout.state, "refunding") || !isBefore(checkout.state, state)) return [];

  const states = [state, ...others.map((other) => other.state)];
  const overall = REFUND_STATES.find((candidate) => states.includes(candidate)) ?? state;
  return [
    updateCheckout(checkout, { state }),
    ...(showsRefunds(order) ? setStatus(order, overall, now) : []),
    ...(state === "refund_failed"
      ? [paymentEvents.refundFailed.record(selectOrder(order.id))]
      : []),
  ];
}

const RefundRequest = z.object({ id: z.string(), paymentIntentId: z.string() });

interface RefundNews {
  state: RefundState;
  refundId?: string;
}

const newsOf = (found: Stripe.Refund): RefundNews => ({
  state: refundStateOf(found),
  refundId: found.id,
});

/** `refunding` with no id means that Stripe broke before it made one. */
async function createRefund(
  stripe: Stripe,
  { id, paymentIntentId: payment_intent }: z.output<typeof RefundRequest>,
  idempotencyKey: string,
): Promise<RefundNews> {
  try {
    const params = { payment_intent, metadata: { checkout_id: id } };
    return newsOf(await stripe.refunds.create(params, { idempotencyKey }));
  } catch (error) {
    const { kind, code } = failureOf(error);
    if (kind === "unsettled") throw error;
    const { data } = await stripe.refunds.list({ payment_intent, limit: 100 });
    const ours = data.find(({ metadata }) => metadata?.checkout_id === id);
    if (ours) return newsOf(ours);
    if (kind === "broke") return { state: "refunding" };
    if (code !== "charge_already_refunded") return { state: "refund_failed" };
    // Somebody has done it in Stripe's Dashboard.
    const pending = data.find((other) => refundStateOf(other) === "refunding");
    return pending ? newsOf(pending) : { state: "refunded" };
  }
}

export const refundCheckout = defineTask({
  id: "refundCheckout",
  input: RefundRequest.extend({ keysSpent: z.int().default(0) }),
  isEnabled: hasStripe,
  run: ({ input, env, idempotencyKey }) =>
    withStripe(env, (stripe) => createRefund(stripe, input, idempotencyKey)),
  async onResult(context): Promise<{ writes: Write[] }> {
    const { input, result, now } = context;
    if (result.state !== "refunding" || result.refundId) return settle(input.id, result, context);

    // A new task has a new key. That is safe, as Stripe never refunds more than it took.
    const { keysSpent } = input;
    const at = new Date(Date.parse(now) + Math.min(2 ** keysSpent, 3600) * 1000);
    return { writes: [refundCheckout.enqueue({ ...input, keysSpent: keysSpent + 1 }, { at })] };
  },
});

export const followRefund = defineTask({
  id: "followRefund",
  input: z.object({ id: z.string(), refundId: z.string() }),
  isEnabled: hasStripe,
  run: ({ input, env }) =>
    withStripe(env, async (stripe) => newsOf(await stripe.refunds.retrieve(input.refundId))),
  onResult: (context) => settle(context.input.id, context.result, context),
});

async function settle(
  id: string,
  { state, refundId }: RefundNews,
  context: HandlerContext,
): Promise<{ writes: Write[] }> {
  if (state === "refunding" && refundId) {
    return { writes: [followRefund.enqueue({ id, refundId }, { at: inAnHour(context.now) })] };
  }
  return { writes: await recordRefund(id, state, context) };
}
