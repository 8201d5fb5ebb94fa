import { defineResource } from "#core";
import { paymentProvider } from "../orders/payment-provider.ts";
import { closeCheckout, expirePayment, followCheckout } from "./checkouts.ts";
import { paymentEvents } from "./events.ts";
import { stripeHook } from "./hook.ts";
import { stripeProvider } from "./provider.ts";
import { followRefund, refundCheckout } from "./refunds.ts";
import { payRoutes } from "./routes.ts";
import { hasStripe, settings } from "./settings.ts";

/** Payments through Stripe Checkout. They are off until both of Stripe's secrets are set. */
export const payments = defineResource({
  extensions: [paymentProvider.with(stripeProvider)],
  routes: payRoutes,
  hooks: [stripeHook],
  tasks: [expirePayment, closeCheckout, followCheckout, refundCheckout, followRefund],
  events: Object.values(paymentEvents),
  settings,
  instructions: (env) =>
    hasStripe(env)
      ? "A new order must be paid by a person: give them its `payment.url` and `payment.due_by`. " +
        "It is confirmed once they have paid, and cancelled if they have not by then."
      : undefined,
});
