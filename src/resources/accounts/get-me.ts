import { eq } from "drizzle-orm";
import * as z from "zod";
import {
  accounts,
  currency,
  db,
  defineRead,
  fields,
  minorUnitDigits,
  minorUnitExample,
  ratePolicyOf,
} from "#core";
import { readBudget } from "./budget.ts";
import { accountMembers } from "./queries.ts";
import { Account, ApiKey, Budget, RateLimit } from "./schemas.ts";
import { currencyOf } from "./settings.ts";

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
    budget: Budget.nullable().describe("What the key may spend, or null if nothing caps it."),
    currency,
    minor_unit: z
      .object({
        digits: z.int().describe("The decimal places between an amount and its major units."),
        example: z.string().describe("An amount, and what it is in major units."),
      })
      .describe("What one unit of any amount is worth."),
  }),

  async handler({ caller, now, env, settings, read }) {
    const [[account], budget] = await Promise.all([
      read(db.select(accountMembers).from(accounts).where(eq(accounts.id, caller.accountId))),
      readBudget(read, caller.keyId, now),
    ]);
    const currency = currencyOf(env);
    return {
      data: {
        account: account as Account,
        key_id: caller.keyId,
        scopes: caller.scopes,
        expires_at: caller.expiresAt,
        rate_limit: ratePolicyOf(caller, settings),
        budget,
        currency,
        minor_unit: { digits: minorUnitDigits(currency), example: minorUnitExample(currency) },
      },
    };
  },
});
