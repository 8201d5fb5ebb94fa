import type Stripe from "stripe";
import { defineHook } from "#core";
import { recordSession } from "./checkouts.ts";
import { recordRefund, refundStateOf } from "./refunds.ts";
import { newsOf } from "./sessions.ts";
import { settings } from "./settings.ts";
import { withStripe } from "./stripe.ts";

/** The session or the refund that an event is about, if it is of a type that matters here. */
function subjectOf(event: Stripe.Event): Stripe.Checkout.Session | Stripe.Refund | undefined {
  switch (event.type) {
    case "checkout.session.completed":
    case "checkout.session.expired":
    case "checkout.session.async_payment_succeeded":
    case "checkout.session.async_payment_failed":
    case "refund.created":
    case "refund.updated":
    case "refund.failed":
      return event.data.object;
  }
}

export const stripeHook = defineHook({
  route: "POST /hooks/stripe",

  // Without the secrets this throws, and Stripe sends the event again for three days.
  async verify({ body, headers, env }) {
    const signature = headers.get("Stripe-Signature") ?? "";
    const { STRIPE_WEBHOOK_SECRET = "" } = settings.of(env);
    const event = await withStripe(env, (stripe) =>
      stripe.webhooks.constructEventAsync(body, signature, STRIPE_WEBHOOK_SECRET),
    );
    const subject = subjectOf(event);
    // Whatever else sells through the same Stripe account is reported here too.
    const checkoutId = subject?.metadata?.checkout_id;
    if (!checkoutId) return;
    const hasFailed = event.type === "checkout.session.async_payment_failed";
    return { id: event.id, payload: { checkoutId, subject, hasFailed } };
  },

  async handler(context) {
    const { checkoutId, subject, hasFailed } = context.payload;
    const writes =
      subject.object === "refund"
        ? await recordRefund(checkoutId, refundStateOf(subject), context)
        : await recordSession(checkoutId, newsOf(subject, { hasFailed }), context);
    return { writes };
  },
});
