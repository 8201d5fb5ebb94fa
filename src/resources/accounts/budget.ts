import { and, eq, gt, gte, isNotNull, lt, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { apiKeys, db, type Guard, guard, type Select, selectJson } from "#core";
import { spendingLimitExceeded } from "./problems.ts";
import type { Budget } from "./schemas.ts";
import { dailySpend } from "./tables.ts";

type BudgetMembers = { [Name in keyof Budget]: SQL<Budget[Name]> };

/** The budget of a row of `apiKeys`, in the period that `now` falls in. */
function budgetAt(now: SQL | string): BudgetMembers {
  const amount = sql<number>`${apiKeys.spendingLimit} ->> 'amount'`;
  const period = sql<Budget["period"]>`${apiKeys.spendingLimit} ->> 'period'`;
  const firstDay = sql`date(${now}, 'start of ' || (${period}))`;
  const nextFirstDay = sql`date(${firstDay}, '+1 ' || (${period}))`;
  const spent = sql<number>`${db
    .select({ sum: sql`coalesce(sum(${dailySpend.amount}), 0)` })
    .from(dailySpend)
    .where(
      and(
        eq(dailySpend.apiKeyId, apiKeys.id),
        gte(dailySpend.day, firstDay),
        lt(dailySpend.day, nextFirstDay),
      ),
    )}`;
  return {
    amount,
    period,
    spent,
    remaining: sql`max(0, (${amount}) - ${spent})`,
    resets_at: sql`${nextFirstDay} || 'T00:00:00.000Z'`,
  };
}

const isLimitedKey = (keyId: SQL | string): SQL | undefined =>
  and(eq(apiKeys.id, keyId), isNotNull(apiKeys.spendingLimit));

/** No row if the key has no limit. */
export const selectBudget = (keyId: string, now: string): Select<Budget> =>
  db.select(budgetAt(now)).from(apiKeys).where(isLimitedKey(keyId));

interface Payment {
  keyId: SQL | string;
  cost: SQL<number> | number;
  /** When it is, or was, paid. */
  at: SQL | string;
}

/** `field` is what the caller could lower. */
export function withinBudget(
  { keyId, cost: given, at }: Payment,
  field: string,
): Guard<"SPENDING_LIMIT_EXCEEDED"> {
  const cost = sql<number>`${given}`;
  const { amount, period, remaining, resets_at } = budgetAt(at);
  return guard(
    selectJson({ cost, amount, period, remaining, resets_at })
      .from(apiKeys)
      .where(and(isLimitedKey(keyId), gt(cost, remaining))),
    (budget) => spendingLimitExceeded(budget, field),
  );
}

export const charge = ({ keyId, cost, at }: Payment): SQLWrapper =>
  db
    .insert(dailySpend)
    .values({ apiKeyId: keyId, day: sql`date(${at})`, amount: cost })
    .onConflictDoUpdate({
      target: [dailySpend.apiKeyId, dailySpend.day],
      set: { amount: sql`${dailySpend.amount} + excluded.amount` },
    });

export const refund = ({ keyId, cost, at }: Payment): SQLWrapper =>
  db
    .update(dailySpend)
    .set({ amount: sql`${dailySpend.amount} - ${cost}` })
    .where(and(eq(dailySpend.apiKeyId, keyId), eq(dailySpend.day, sql`date(${at})`)));
