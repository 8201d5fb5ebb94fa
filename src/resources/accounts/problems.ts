import { ACCOUNT_CLOSED } from "../../core/access/problems.ts";
import { INVALID_TRANSITION, notFound, validationFailed } from "../../core/problems/catalogue.ts";
import { finding, fromFindings, type Problem, problemType } from "../../core/problems/problem.ts";
import { Budget, MAX_LIVE_KEYS } from "./schemas.ts";

export const accountNotFound = notFound("account", "listAccounts");
export const keyNotFound = notFound("API key", "listApiKeys");

export const thatAccountIsClosed = ACCOUNT_CLOSED({
  detail: "The account that 'id' names is closed, so it can have no new keys.",
  advice: "An administrator must choose an open account, or open a new one.",
});

export const keyIsRevoked = INVALID_TRANSITION({
  detail: "The API key that 'id' names is revoked, which allows no further change.",
  advice: "Issue a new key with createApiKey.",
});

export const expiryInThePast = validationFailed([
  finding("expires_at", "too_small", "'expires_at' must be in the future.", "2099-01-01T00:00:00Z"),
]);

export const tooManyKeys = problemType({
  code: "TOO_MANY_KEYS",
  status: 409,
  title: "Too many keys",
  recovery: "change",
  meaning: `The account has ${MAX_LIVE_KEYS} live keys, which is the most allowed.`,
})({
  detail: `The account already has ${MAX_LIVE_KEYS} of ${MAX_LIVE_KEYS} live API keys.`,
  advice: "Find an unused key with listApiKeys and revoke it with revokeApiKey first.",
});

const SPENDING_LIMIT_EXCEEDED = problemType({
  code: "SPENDING_LIMIT_EXCEEDED",
  status: 403,
  title: "Spending limit exceeded",
  recovery: "human",
  meaning: "The cost is more than the API key may still spend this period.",
  members: { remaining: Budget.shape.remaining, resets_at: Budget.shape.resets_at },
});

export function spendingLimitExceeded(
  { cost, amount, period, remaining, resets_at }: Omit<Budget, "spent"> & { cost: number },
  field: string,
): Problem<"SPENDING_LIMIT_EXCEEDED"> {
  const message =
    `This costs ${cost}, but the API key has ${remaining} left ` +
    `of ${amount} a ${period} (minor units).`;
  return SPENDING_LIMIT_EXCEEDED({
    ...fromFindings(
      [finding(field, "spending_limit_exceeded", message)],
      "Do not split the purchase. An administrator must raise the key's 'spending_limit', " +
        "or you must be told to buy less or wait.",
    ),
    members: { remaining, resets_at },
  });
}
