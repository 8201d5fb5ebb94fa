import * as z from "zod";
import { MAX_LIMIT, MAX_WINDOW_SECONDS } from "./access/bucket.ts";
import type { Runtime } from "./context.ts";
import type { Env } from "./env.ts";
import { choice, fields, flag, integer, rule } from "./input/fields.ts";
import { validate } from "./input/validate.ts";
import { oncePer } from "./once.ts";
import { badSetting } from "./problems/catalogue.ts";
import type { Problem } from "./problems/problem.ts";

/** As a browser sends it. Not URL's `origin`, which is "null" for an app's own scheme. */
function toOrigin(text: string): string | undefined {
  if (text === "*") return text;
  const url = URL.parse(text);
  const isBare = url?.host && !url.username && /^\/?$/.test(url.pathname + url.search + url.hash);
  return isBare ? `${url.protocol}//${url.host}` : undefined;
}

const isSafeToPostTo = (url: URL | null): boolean =>
  url?.protocol === "https:" ||
  (url?.protocol === "http:" && ["localhost", "127.0.0.1", "[::1]"].includes(url.hostname));

const Settings = fields({
  CURRENCY: choice("An ISO 4217 code, such as USD", Intl.supportedValuesOf("currency"), {
    listed: false,
  }).default("USD"),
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
    .describe("Origins such as https://shop.example, separated by commas.")
    .default([]),
  WEBHOOK_TIMEOUT_MS: integer("Milliseconds", { min: 10, max: 30_000 }).default(10_000),
  WEBHOOK_URL: z
    .string()
    .trim()
    .refine((url) => isSafeToPostTo(URL.parse(url)))
    .describe("An https URL, or an http URL on localhost.")
    .optional(),
  WEBHOOK_SECRET: z
    .string()
    .trim()
    .regex(/^(whsec_)?([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2}(==|[A-Za-z0-9+/]=))?$/)
    .describe("whsec_ followed by 24 to 64 random bytes in base64.")
    .optional(),
}).check(
  rule((settings, fault) => {
    if (settings.WEBHOOK_URL && !settings.WEBHOOK_SECRET) {
      fault(["WEBHOOK_SECRET"], "required_conditional", "is required when 'WEBHOOK_URL' is set");
    }
  }),
);
export type Settings = z.output<typeof Settings>;

/** With a `problem`, the settings are defaults that serve only to report it. */
interface LoadedSettings {
  settings: Settings;
  problem?: Problem;
}

export const loadSettings = oncePer(parseSettings);

/** For work outside a request, which must never go ahead on defaults. */
export function runtimeOf(env: Env): Runtime {
  const { settings, problem } = loadSettings(env);
  if (problem) throw new Error(`A setting is not valid: ${problem.facts.errors?.[0]?.field}`);
  return { env, settings };
}

function parseSettings(env: Env): LoadedSettings {
  const given = Object.fromEntries(
    Object.keys(Settings.shape).map((name) => {
      const value: unknown = Reflect.get(env, name);
      return [name, value === "" ? null : value];
    }),
  );
  const { input, findings } = validate(Settings, given);
  if (input) return { settings: input };

  const formatOnly = validate(Settings, { ERROR_FORMAT: given.ERROR_FORMAT });
  return { settings: formatOnly.input ?? Settings.parse({}), problem: badSetting(findings) };
}
