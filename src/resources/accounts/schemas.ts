import * as z from "zod";
import {
  amount,
  choice,
  fields,
  id,
  integer,
  list,
  MAX_LIMIT,
  MAX_WINDOW_SECONDS,
  money,
  type Outline,
  text,
  time,
  timestamp,
} from "#core";

export const MAX_LIVE_KEYS = 100;
export const MAX_BUDGET = 1e15;

export const accountId = id("acct", "The account's id, from getMe or listAccounts");
export const keyId = id("key", "The API key's id, not its secret, from listApiKeys");

export const RateLimit = fields({
  limit: integer("Requests in a burst", { min: 1, max: MAX_LIMIT, example: 60 }),
  window_seconds: integer("Seconds over which they refill", {
    min: 1,
    max: MAX_WINDOW_SECONDS,
    example: 60,
  }),
}).meta({ id: "RateLimit" });

const SpendingLimit = fields({
  amount: amount("The most that the key may spend in a period", {
    min: 0,
    max: MAX_BUDGET,
    example: 50_000,
  }),
  period: choice("The UTC calendar period", ["day", "month"]),
}).meta({ id: "SpendingLimit" });

export const keyFieldsOf = ({ scopes, agentScopes }: Outline) => ({
  name: text("A label that says who uses the key", { max: 200, example: "Purchasing agent" }),
  scopes: list("What the key may do", choice("A scope", Object.keys(scopes)), {
    min: 1,
    max: Math.max(20, Object.keys(scopes).length),
    example: exampleScopes({ scopes, agentScopes }),
  }).overwrite((chosen) => [...new Set(chosen)]),
  expires_at: time("When the key stops working, in the future", {
    example: "2099-01-01T00:00:00Z",
  }).optional(),
  rate_limit: RateLimit.describe("Replaces the deployment's default rate limit.").optional(),
  spending_limit: SpendingLimit.describe("A budget. Without one, there is no cap.").optional(),
});

export const Account = z
  .object({
    id: z.string().describe("The account's id, which starts with acct_."),
    name: z.string().describe("The account holder's name, as the administrator wrote it."),
    created_at: timestamp("When the account was opened"),
    closed_at: timestamp("When the account was closed, or null").nullable(),
  })
  .meta({ id: "Account" });
export type Account = z.output<typeof Account>;

export const ApiKey = z
  .object({
    id: z.string().describe("The key's id, which starts with key_. It is not the secret."),
    account_id: z.string().describe("The id of the account that the key acts for."),
    name: z.string().describe("The key's label."),
    scopes: z.array(z.string()).describe("What the key may do. admin holds every scope."),
    rate_limit: RateLimit.nullable().describe("Null if the deployment's default applies."),
    spending_limit: SpendingLimit.nullable().describe("Null if spending is not capped."),
    expires_at: timestamp("When the key stops working, or null").nullable(),
    created_at: timestamp("When the key was issued"),
    revoked_at: timestamp("When the key was revoked, or null").nullable(),
    // Optional, because a replayed answer may be older than they are.
    parent_key_id: z
      .string()
      .nullable()
      .describe("The key that made this one, and whose limits bind it too, or null.")
      .optional(),
    spent: money(
      "Spent with its children this period, or this month if it has no limit",
    ).optional(),
  })
  .meta({ id: "ApiKey" });
export type ApiKey = z.output<typeof ApiKey>;

export const Budget = z
  .object({
    ...SpendingLimit.shape,
    spent: money("What the key has spent this period, less cancellations"),
    remaining: money("What the key may still spend this period"),
    resets_at: timestamp("When the next period starts"),
    shared: z
      .boolean()
      .describe("True if this is the parent key's budget, which has less left.")
      .optional(),
  })
  .meta({ id: "Budget" });
export type Budget = z.output<typeof Budget>;

/** A key needs a scope, and an API may have none for agents yet. */
export const exampleScopes = ({ scopes, agentScopes }: Omit<Outline, "events">): string[] =>
  agentScopes.length > 0 ? agentScopes : Object.keys(scopes).slice(0, 1);
