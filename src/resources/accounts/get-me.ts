import { eq, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import type { RatePolicy } from "../../core/access/bucket.ts";
import { ratePolicyOf } from "../../core/access/grant.ts";
import { apiKeys } from "../../core/access/tables.ts";
import { minorUnitDigits, minorUnitExample } from "../../core/currency.ts";
import { fields } from "../../core/input/fields.ts";
import { defineRead } from "../../core/operations/read.ts";
import { currency } from "../../core/output.ts";
import { nested, selectJson } from "../../core/sql/select.ts";
import { selectBudget } from "./budget.ts";
import { keyMembers, selectAccount } from "./queries.ts";
import { Account, ApiKey, Budget, RateLimit } from "./schemas.ts";

export const getMe = defineRead({
  id: "getMe",
  route: "GET /me",
  scope: null,
  summary: "See what this key may do",
  description:
    "Call this first, for your account, scopes, rate limit and the budget you have left.",
  input: fields({}),
  output: z.object({
    account: Account.describe("The account that this key acts for."),
    key_id: ApiKey.shape.id,
    scopes: ApiKey.shape.scopes,
    expires_at: ApiKey.shape.expires_at,
    rate_limit: RateLimit.describe("The rate limit that applies to this key."),
    budget: Budget.nullable().describe("The key's spending limit, or null if it has none."),
    currency,
    minor_unit: z
      .object({
        digits: z.int().describe("The decimal places between an amount and its major units."),
        example: z.string().describe("An amount, and what it is in major units."),
      })
      .describe("What one unit of any amount is worth."),
  }),

  values: (_, { caller, now, settings }) => ({
    keyId: caller.keyId,
    accountId: caller.accountId,
    rateLimit: ratePolicyOf(caller, settings),
    currency: settings.CURRENCY,
    minorUnit: {
      digits: minorUnitDigits(settings.CURRENCY),
      example: minorUnitExample(settings.CURRENCY),
    },
    now,
  }),
  plan: (v) => ({
    result: selectJson({
      account: nested(selectAccount(v.accountId)) as SQL<Account>,
      key_id: keyMembers.id,
      scopes: keyMembers.scopes,
      expires_at: keyMembers.expires_at,
      rate_limit: sql<RatePolicy>`json(${v.rateLimit})`,
      budget: nested(selectBudget(v.keyId, v.now)),
      currency: v.currency,
      minor_unit: sql<{ digits: number; example: string }>`json(${v.minorUnit})`,
    })
      .from(apiKeys)
      .where(eq(apiKeys.id, v.keyId)),
  }),
});
