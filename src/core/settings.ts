import * as z from "zod";
import type { Env } from "./env.ts";
import { choice, fields, flag, integer } from "./input/fields.ts";
import { validate } from "./input/validate.ts";
import { oncePer } from "./once.ts";
import type { Finding } from "./problems/problem.ts";

export const MAX_LIMIT = 1_000_000;
export const MAX_WINDOW_SECONDS = 86_400;

/** A burst of `limit` requests, refilled evenly over the window. */
export interface RatePolicy {
  limit: number;
  window_seconds: number;
}

export interface SettingsGroup<Values = unknown> {
  /** Throws if one of them is not valid, so that no work goes ahead on a default in its place. */
  of(env: Env): Values;
  errorsIn(env: Env): Finding[];
}

export function defineSettings<Schema extends z.ZodObject>(
  schema: Schema,
): SettingsGroup<z.output<Schema>> {
  const parse = oncePer((env: Env) => {
    const given = Object.keys(schema.shape).map((name) => {
      const value: unknown = Reflect.get(env, name);
      return [name, value === "" ? null : value];
    });
    return validate(schema, Object.fromEntries(given));
  });
  return {
    errorsIn: (env) => parse(env).findings,
    of(env) {
      const { input, findings } = parse(env);
      if (!input) throw new Error(`A setting is not valid: ${findings[0]?.field}`);
      return input;
    },
  };
}

/** As a browser sends it. Not URL's `origin`, which is "null" for an app's own scheme. */
function toOrigin(text: string): string | undefined {
  if (text === "*") return text;
  const url = URL.parse(text);
  const isBare = url?.host && !url.username && /^\/?$/.test(url.pathname + url.search + url.hash);
  return isBare ? `${url.protocol}//${url.host}` : undefined;
}

const Settings = fields({
  IDEMPOTENCY_TTL_SECONDS: integer("Seconds", { min: 1, max: 31_536_000 }).default(86_400),
  RATE_LIMIT: integer("Requests", { min: 1, max: MAX_LIMIT }).default(60),
  RATE_LIMIT_WINDOW_SECONDS: integer("Seconds", { min: 1, max: MAX_WINDOW_SECONDS }).default(60),
  STORAGE_TIMEOUT_MS: integer("Milliseconds", { min: 10, max: 30_000 }).default(4000),
  ERROR_FORMAT: choice("The shape of errors", ["problem", "envelope"]).default("problem"),
  MAINTENANCE: flag("Whether writes are paused").default(false),
  SANDBOX: flag("Whether faults can be armed").default(false),
  CORS_ORIGINS: z
    .string()
    .transform((list) => list.toLowerCase().match(/[^\s,]+/g) ?? [])
    .refine((origins) => origins.every(toOrigin))
    .transform((origins) => origins.map(toOrigin))
    .describe("Origins such as https://app.example, separated by commas.")
    .default([]),
});

/** The engine's own. A resource declares its own with `defineSettings`. */
export type Settings = z.output<typeof Settings>;
export const engineSettings = defineSettings(Settings);

export const defaultRatePolicy = (settings: Settings): RatePolicy => ({
  limit: settings.RATE_LIMIT,
  window_seconds: settings.RATE_LIMIT_WINDOW_SECONDS,
});

/** The engine's settings or, if one is not valid, defaults that serve only to report that. */
export function settingsOrDefaults(env: Env): Settings {
  if (engineSettings.errorsIn(env).length === 0) return engineSettings.of(env);
  const formatOnly = validate(Settings, { ERROR_FORMAT: Reflect.get(env, "ERROR_FORMAT") });
  return formatOnly.input ?? Settings.parse({});
}
