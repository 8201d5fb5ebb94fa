import * as z from "zod";
import { defineSettings, type Env, fields, integer, rule, serviceUrl } from "#core";

const SECRETS = ["STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET"] as const;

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
    rule((given, report) => {
      const set = SECRETS.find((name) => given[name]);
      const missing = SECRETS.find((name) => !given[name]);
      if (set && missing) {
        report([missing], "required_conditional", `is required when '${set}' is set`);
      }
    }),
  ),
);

export const hasStripe = (env: Env): boolean => settings.of(env).STRIPE_SECRET_KEY !== undefined;
