import type Stripe from "stripe";
import { type Env, TaskError } from "#core";
import { settings } from "./settings.ts";

/** Loads the SDK on first use, so that placing an order never waits for it. */
async function stripeOf(env: Env): Promise<Stripe> {
  const { STRIPE_SECRET_KEY, STRIPE_API_URL } = settings.of(env);
  if (!STRIPE_SECRET_KEY) throw new Error("STRIPE_SECRET_KEY is not set");
  const { default: Stripe } = await import("stripe");
  const { protocol, hostname, port } = new URL(STRIPE_API_URL);
  const isSecure = protocol === "https:";
  return new Stripe(STRIPE_SECRET_KEY, {
    protocol: isSecure ? "https" : "http",
    host: hostname,
    port: port || (isSecure ? 443 : 80),
    timeout: 8000,
    maxNetworkRetries: 2,
    telemetry: false,
  });
}

/** Does `work` with the SDK. What it throws is fit for the log. */
export async function withStripe<Result>(
  env: Env,
  work: (stripe: Stripe) => Promise<Result>,
): Promise<Result> {
  const stripe = await stripeOf(env);
  return work(stripe).catch((error: unknown) => {
    throw error instanceof stripe.errors.StripeError
      ? new TaskError(describeFailure(error))
      : error;
  });
}

/** When to ask again about money that is on its way. */
export const inAnHour = (now: string): Date => new Date(Date.parse(now) + 3_600_000);

/** What Stripe's answer says of a call that failed. */
interface Failure {
  /**
   * - `refused`: it did nothing, and never will under this key.
   * - `broke`: it may have done the work, and will repeat its 500 for as long as it keeps the key.
   * - `unsettled`: send the same again. A timeout, a 409, a 429 or a bad secret is one of these.
   */
  kind: "refused" | "broke" | "unsettled";
  code?: string;
}

export function failureOf(error: unknown): Failure {
  const { statusCode, type, code }: Partial<Stripe.errors.StripeError> = Object(error);
  if (type === "StripeInvalidRequestError" || type === "StripeCardError") {
    return { kind: "refused", code };
  }
  return { kind: statusCode === 500 ? "broke" : "unsettled" };
}

/** For the log. Stripe's own message may quote a key, or the URL of a pay page. */
export function describeFailure(error: unknown): string {
  const { type, statusCode, code, param, requestId }: Partial<Stripe.errors.StripeError> =
    Object(error);
  return [type, statusCode, code, param, requestId].filter(Boolean).join(" ");
}
