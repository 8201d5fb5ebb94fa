import * as z from "zod";
import {
  ACCOUNT_CLOSED,
  defineProblem,
  finding,
  fromFindings,
  INVALID_TRANSITION,
  notFound,
  type Problem,
  problemType,
  validationFailed,
} from "#core";
import { Budget, MAX_LIVE_KEYS } from "./schemas.ts";

export const accountNotFound = notFound("account", "getMe or listAccounts");
export const keyNotFound = notFound("API key", "listApiKeys");

export const notYourKey = defineProblem({
  code: "ADMIN_REQUIRED",
  status: 403,
  recovery: "human",
  meaning: "The API key may see this record, but only an administrator may do this to it.",
  message: "An owner's key changes only the keys that it made.",
  advice: "An administrator must do this.",
});

export const thatAccountIsClosed = ACCOUNT_CLOSED(
  fromFindings(
    [finding("id", "closed", "'id' names a closed account, which can have no new keys.")],
    "An administrator must choose an open account, or open a new one.",
  ),
);

export const keyIsRevoked = INVALID_TRANSITION(
  fromFindings(
    [finding("id", "revoked", "'id' names a revoked API key, which allows no further change.")],
    "Issue a new key with createApiKey.",
  ),
);

export const expiryInThePast = validationFailed([
  finding("expires_at", "too_small", "'expires_at' must be in the future.", "2099-01-01T00:00:00Z"),
]);

export const tooManyKeys = defineProblem({
  code: "TOO_MANY_KEYS",
  status: 409,
  field: "id",
  message: `The account has ${MAX_LIVE_KEYS} of ${MAX_LIVE_KEYS} live API keys.`,
  advice: "Find an unused key with listApiKeys and revoke it with revokeApiKey first.",
});

const SPENDING_LIMIT_EXCEEDED = problemType({
  code: "SPENDING_LIMIT_EXCEEDED",
  status: 403,
  title: "Spending limit exceeded",
  recovery: "human",
  meaning: "The cost is more than the API key may still spend this period.",
  members: {
    remaining: Budget.shape.remaining,
    resets_at: Budget.shape.resets_at,
    approval_id: z.string().describe("On a write: the approval that it has asked for.").optional(),
    approval_url: z.string().describe("Where a person decides. Absent after a denial.").optional(),
  },
});

export function spendingLimitExceeded(
  { cost, amount, period, remaining, resets_at, shared }: Omit<Budget, "spent"> & { cost: number },
  field: string,
): Problem<"SPENDING_LIMIT_EXCEEDED"> {
  const key = shared ? "the parent key" : "the key";
  const detail = `This costs ${cost}, but ${key} has ${remaining} left of ${amount} a ${period} (minor units).`;
  const message = `At most ${remaining} may be spent (minor units).`;
  return SPENDING_LIMIT_EXCEEDED({
    detail,
    errors: [{ field, code: "over_budget", message }],
    advice: `A person must choose: buy less, or raise ${key}'s 'spending_limit'.`,
    members: { remaining, resets_at },
  });
}

/** For the `problems` of an operation that uses `withinBudget`. */
export function overBudgetExample(field: string): Problem<"SPENDING_LIMIT_EXCEEDED"> {
  const budget = { amount: 50_000, remaining: 1200, resets_at: "2099-01-02T00:00:00.000Z" };
  return spendingLimitExceeded({ ...budget, period: "day", cost: 7500 }, field);
}
