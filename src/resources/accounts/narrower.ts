// Whether one set of a key's terms allows nothing that another does not.

import { type apiKeys, defaultRatePolicy, holdsScope, type RatePolicy, type Runtime } from "#core";

type Key = typeof apiKeys.$inferSelect;

/** Neither its burst nor its refill is greater. */
export const isRateWithin = (rate: RatePolicy, most: RatePolicy): boolean =>
  rate.limit <= most.limit && rate.limit * most.window_seconds <= most.limit * rate.window_seconds;

function isBudgetWithin(budget: Key["spendingLimit"], most: Key["spendingLimit"]): boolean {
  if (!budget || !most) return !most;
  return budget.amount <= most.amount && [most.period, "month"].includes(budget.period);
}

export function onlyNarrows(before: Key, after: Key, { settings }: Runtime): boolean {
  const rateOf = (key: Key): RatePolicy => key.rateLimit ?? defaultRatePolicy(settings);
  return (
    after.name === before.name &&
    after.scopes.every((scope) => holdsScope(before, [scope])) &&
    isRateWithin(rateOf(after), rateOf(before)) &&
    isBudgetWithin(after.spendingLimit, before.spendingLimit) &&
    (!before.expiresAt || (after.expiresAt !== null && after.expiresAt <= before.expiresAt))
  );
}
