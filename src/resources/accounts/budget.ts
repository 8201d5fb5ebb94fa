import { and, eq, gt, inArray, ne, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { apiKeys, db, type Guard, guard, jsonBoolean, type Read, selectJson } from "#core";
import { spendingLimitExceeded } from "./problems.ts";
import type { Budget } from "./schemas.ts";
import { budgetAt, isLimitedPayer, payersOf, tightest } from "./spending.ts";
import { dailySpend } from "./tables.ts";

/** Null if neither the key nor its parent has a limit. */
export async function readBudget(read: Read, keyId: string, now: string): Promise<Budget | null> {
  const budgets = await read(
    db
      .select({ id: apiKeys.id, ...budgetAt(now) })
      .from(apiKeys)
      .where(isLimitedPayer(keyId)),
  );
  const named = budgets.map(({ id, ...budget }) => ({
    ...budget,
    shared: id !== keyId || undefined,
  }));
  return tightest(named) ?? null;
}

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
  const shared = jsonBoolean(ne(apiKeys.id, keyId));
  return guard(
    selectJson({ cost, amount, period, remaining, resets_at, shared })
      .from(apiKeys)
      .where(and(isLimitedPayer(keyId), gt(cost, remaining))),
    (first, all) => spendingLimitExceeded(tightest(all) ?? first, field),
  );
}

export const charge = ({ keyId, cost, at }: Payment): SQLWrapper =>
  db
    .insert(dailySpend)
    .select(
      sql`select ${apiKeys.id}, date(${at}), ${cost} from ${apiKeys} where ${inArray(apiKeys.id, payersOf(keyId))}`,
    )
    .onConflictDoUpdate({
      target: [dailySpend.apiKeyId, dailySpend.day],
      set: { amount: sql`${dailySpend.amount} + excluded.amount` },
    });

export const refund = ({ keyId, cost, at }: Payment): SQLWrapper =>
  db
    .update(dailySpend)
    .set({ amount: sql`${dailySpend.amount} - ${cost}` })
    .where(
      and(inArray(dailySpend.apiKeyId, payersOf(keyId)), eq(dailySpend.day, sql`date(${at})`)),
    );
