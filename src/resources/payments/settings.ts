import * as z from "zod";
import { defineSettings, type Env, fields, integer, rule, serviceUrl } from "#core";

export const settings = defineSettings(
  fields({
    STRIPE_SECRET_KEY: z
      .string()
      .trim()
      .regex(/^[sr]k_\S+$/)
      .describe("Stripe's secret or restricted key, which starts with sk_ or rk_.")
      .optional(),
    STRIPE_WEBHOOK_SECRET: z
      .string()
      .trim()
      .regex(/^whsec_\S+$/)
      .describe("The signing secret of Stripe's webhook endpoint, which starts with whsec_.")
      .optional(),
    STRIPE_API_URL: serviceUrl()
      .refine((url) => URL.parse(url)?.pathname === "/")
      .describe("An https URL, or an http URL on localhost, with no path.")
      .default("https://api.stripe.com"),
    PAYMENT_WINDOW_SECONDS: integer("Seconds", { min: 1, max: 31_536_000 }).default(3600),
  }).check(
    // The signing secret may stand alone, so a live shop can be given them one at a time.
    rule(({ STRIPE_SECRET_KEY, STRIPE_WEBHOOK_SECRET }, report) => {
      if (STRIPE_SECRET_KEY && !STRIPE_WEBHOOK_SECRET) {
        const says = "is required when 'STRIPE_SECRET_KEY' is set";
        report(["STRIPE_WEBHOOK_SECRET"], "required_conditional", says);
      }
    }),
  ),
);

export const hasStripe = (env: Env): boolean => settings.of(env).STRIPE_SECRET_KEY !== undefined;
