// What a key has spent and has left, in SQL.

import { and, eq, gte, inArray, isNotNull, lt, type SQL, sql } from "drizzle-orm";
import { apiKeys, db, lookUp } from "#core";
import type { Budget } from "./schemas.ts";
import { dailySpend } from "./tables.ts";

type Figures = Omit<Budget, "shared">;

/** The budget of a row of `apiKeys`, in the period that `now` falls in. */
export function budgetAt(now: SQL | string): { [Name in keyof Figures]: SQL<Figures[Name]> } {
  const amount = sql<number>`${apiKeys.spendingLimit} ->> 'amount'`;
  const period = sql<Budget["period"]>`coalesce(${apiKeys.spendingLimit} ->> 'period', 'month')`;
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

/** The keys that a key's spending counts against: itself, and its parent if it has one. */
export const payersOf = (keyId: SQL | string): SQL =>
  sql`(${keyId}, ${lookUp(apiKeys.parentKeyId, eq(apiKeys.id, keyId))})`;

export const isLimitedPayer = (keyId: SQL | string): SQL | undefined =>
  and(inArray(apiKeys.id, payersOf(keyId)), isNotNull(apiKeys.spendingLimit));

/** Of a key's budget and its parent's, the one that stops it first, and then for longer. */
export function tightest<Row extends Omit<Figures, "spent">>(budgets: Row[]): Row | undefined {
  return budgets.toSorted(
    (a, b) => a.remaining - b.remaining || b.resets_at.localeCompare(a.resets_at),
  )[0];
}
