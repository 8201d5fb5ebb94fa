import { and, eq, exists, gt, inArray, ne, not, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import {
  apiKeys,
  claimed,
  db,
  type Guard,
  guard,
  jsonBoolean,
  type Read,
  selectJson,
  type Write,
  withFollowUp,
} from "#core";
import { askForApproval } from "./approvals/ask.ts";
import { closeApprovals, isFor, passes } from "./approvals/match.ts";
import { spendingLimitExceeded } from "./problems.ts";
import type { Budget } from "./schemas.ts";
import { budgetAt, isLimitedPayer, payersOf, tightest } from "./spending.ts";
import { approvals, dailySpend } from "./tables.ts";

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

const withinBudgetName = "withinBudget";

interface Payment {
  keyId: SQL | string;
  cost: SQL<number> | number;
  /** When it is, or was, paid. */
  at: SQL | string;
}

/**
 * `field` is what the caller could lower. A write that this refuses asks a person for approval,
 * so give it the write's whole cost.
 */
export function withinBudget(
  { keyId, cost: given, at }: Payment,
  field: string,
): Guard<"SPENDING_LIMIT_EXCEEDED"> {
  const cost = sql<number>`${given}`;
  const { amount, period, remaining, resets_at } = budgetAt(at);
  const isShared = ne(apiKeys.id, keyId);
  const members = { cost, amount, period, remaining, resets_at, shared: jsonBoolean(isShared) };
  const overBudget = (unless?: SQL): Guard<"SPENDING_LIMIT_EXCEEDED"> =>
    guard(
      selectJson({ ...members, payer: sql<string>`${keyId}` })
        .from(apiKeys)
        .where(and(isLimitedPayer(keyId), gt(cost, remaining), unless && not(unless))),
      (first, all) => {
        const problem = spendingLimitExceeded(tightest(all) ?? first, field);
        const excess = { cost: first.cost, shared: all.some(({ shared }) => shared) };
        return withFollowUp(problem, async (refused) => {
          // A key can ask only to spend its own money.
          if (refused.claim.apiKeyId !== first.payer) return {};
          const { advice, members } = await askForApproval(excess, refused);
          return { advice, members: { ...problem.details.members, ...members } };
        });
      },
    );

  const isApproved = exists(
    selectJson({})
      .from(approvals)
      .where(and(isFor(claimed), eq(approvals.apiKeyId, keyId), passes(cost, sql`(${isShared})`))),
  );
  return {
    ...overBudget(),
    name: withinBudgetName,
    inCommit: { guard: overBudget(isApproved), writes: [closeApprovals(claimed, "used")] },
  };
}

/** It needs `withinBudget` beside it, unless the cost is one that nobody can refuse, such as a fine. */
export function charge({ keyId, cost, at }: Payment, { mayExceed = false } = {}): Write {
  const write = db
    .insert(dailySpend)
    .select(
      sql`select ${apiKeys.id}, date(${at}), ${cost} from ${apiKeys} where ${inArray(apiKeys.id, payersOf(keyId))}`,
    )
    .onConflictDoUpdate({
      target: [dailySpend.apiKeyId, dailySpend.day],
      set: { amount: sql`${dailySpend.amount} + excluded.amount` },
    });
  return Object.assign(write, { needsGuard: mayExceed ? undefined : withinBudgetName });
}

export const refund = ({ keyId, cost, at }: Payment): SQLWrapper =>
  db
    .update(dailySpend)
    .set({ amount: sql`${dailySpend.amount} - ${cost}` })
    .where(
      and(inArray(dailySpend.apiKeyId, payersOf(keyId)), eq(dailySpend.day, sql`date(${at})`)),
    );
