import {
  and,
  eq,
  exists,
  gt,
  isNotNull,
  isNull,
  lte,
  ne,
  not,
  notExists,
  or,
  type SQL,
  sql,
} from "drizzle-orm";
import {
  accounts,
  apiKeys,
  isLiveKey,
  jsonBoolean,
  lookUp,
  type OperationContext,
  selectJson,
} from "#core";
import { inReach, OWNER_SCOPE } from "../owner.ts";
import { budgetAt } from "../spending.ts";
import { approvals } from "../tables.ts";
import { isOpen } from "./match.ts";
import type { Approval } from "./schemas.ts";

/** An owner sees its account's approvals, and any other key the ones that it asked for. */
export const isVisible = (context: OperationContext): SQL | undefined =>
  context.hasScope(OWNER_SCOPE)
    ? inReach(approvals.accountId, context)
    : eq(approvals.apiKeyId, context.caller.keyId);

const isAsker = eq(apiKeys.id, approvals.apiKeyId);

/** An approval also lapses with the key that asked, so that nobody is left to decide in vain. */
export function statusAt(now: string): SQL<Approval["status"]> {
  const liveAsker = selectJson({})
    .from(apiKeys)
    .innerJoin(accounts, eq(accounts.id, apiKeys.accountId))
    .where(and(isAsker, isLiveKey(now), isNull(accounts.closedAt)));
  const hasLapsed = or(lte(approvals.expiresAt, now), notExists(liveAsker));
  return sql`iif(${and(isOpen, hasLapsed)}, 'expired', ${approvals.status})`;
}

/** An admin or the parent of the key that asks, and never that key itself. */
export function mayDecide({ caller, hasScope }: OperationContext): SQL {
  if (hasScope("admin")) return ne(approvals.apiKeyId, caller.keyId);
  if (!hasScope(OWNER_SCOPE)) return sql`false`;
  return sql`(${lookUp(apiKeys.parentKeyId, isAsker)} is ${caller.keyId})`;
}

/** Only an admin could raise an owner's own budget, so only an admin may approve past it. */
export function mayAfford({ caller, now, hasScope }: OperationContext): SQL {
  if (hasScope("admin")) return sql`true`;
  const isShort = and(
    isNotNull(apiKeys.spendingLimit),
    gt(approvals.cost, budgetAt(now).remaining),
  );
  return not(
    exists(
      selectJson({})
        .from(apiKeys)
        .where(and(eq(apiKeys.id, caller.keyId), isShort)),
    ),
  );
}

export function approvalMembers(context: OperationContext) {
  const status = statusAt(context.now);
  return {
    id: approvals.id,
    account_id: approvals.accountId,
    key_id: approvals.apiKeyId,
    key_name: lookUp(apiKeys.name, isAsker),
    operation: approvals.operation,
    description: approvals.description,
    cost: approvals.cost,
    currency: approvals.currency,
    status,
    can_approve: jsonBoolean(
      sql`${eq(status, "pending")} and ${mayDecide(context)} and ${mayAfford(context)}`,
    ),
    decided_by: approvals.decidedBy,
    decided_at: approvals.decidedAt,
    created_at: approvals.createdAt,
    expires_at: approvals.expiresAt,
  };
}
