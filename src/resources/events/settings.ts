import * as z from "zod";
import { defineSettings, type Env, fields, integer, rule, serviceUrl } from "#core";

export const MAX_TIMEOUT_MS = 30_000;

export const settings = defineSettings(
  fields({
    WEBHOOK_TIMEOUT_MS: integer("Milliseconds", { min: 10, max: MAX_TIMEOUT_MS }).default(15_000),
    WEBHOOK_URL: serviceUrl().optional(),
    WEBHOOK_SECRET: z
      .string()
      .trim()
      .regex(/^(whsec_)?([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2}(==|[A-Za-z0-9+/]=))?$/)
      .describe("whsec_ followed by 24 to 64 random bytes in base64.")
      .optional(),
  }).check(
    rule(({ WEBHOOK_URL, WEBHOOK_SECRET }, report) => {
      if (WEBHOOK_URL && !WEBHOOK_SECRET) {
        report(["WEBHOOK_SECRET"], "required_conditional", "is required when 'WEBHOOK_URL' is set");
      }
    }),
  ),
);

export const hasWebhook = (env: Env): boolean => settings.of(env).WEBHOOK_URL !== undefined;
