import { and, eq, sql } from "drizzle-orm";
import {
  db,
  defineWrite,
  fields,
  type JsonQuery,
  type OperationContext,
  type Read,
  selectJson,
  type Write,
} from "#core";
import { OWNER_SCOPE } from "../owner.ts";
import { approvals } from "../tables.ts";
import { closeApprovals } from "./match.ts";
import { approvalNotFound, notPending, notYoursToDecide, overOwnBudget } from "./problems.ts";
import { approvalMembers, isVisible, mayAfford, mayDecide, statusAt } from "./queries.ts";
import { Approval, approvalId } from "./schemas.ts";

export const approveRequest = defineWrite({
  id: "approveRequest",
  route: "POST /approvals/{id}/approve",
  scope: OWNER_SCOPE,
  consequence: "spends",
  summary: "Approve a request",
  description:
    "Call this only on a person's word. The key that asked may then send the same request " +
    "once, past its budget, at no more than 'cost'. That is final.",
  input: fields({ id: approvalId }),
  output: Approval,
  problems: [approvalNotFound, overOwnBudget, notPending("expired")],

  handler: (context) => decide("approved", context),
});

export const denyRequest = defineWrite({
  id: "denyRequest",
  route: "POST /approvals/{id}/deny",
  scope: OWNER_SCOPE,
  consequence: "irreversible",
  summary: "Deny a request",
  description:
    "Call this to refuse a request over budget. The key that asked is told so, and cannot ask " +
    "for the same again before 'expires_at'. That is final.",
  input: fields({ id: approvalId }),
  output: Approval,
  problems: [approvalNotFound, notYoursToDecide, notPending("expired")],

  handler: (context) => decide("denied", context),
});

/** The same decision a second time succeeds and changes nothing. */
async function decide(
  status: "approved" | "denied",
  context: OperationContext & { input: { id: string }; read: Read },
): Promise<{ writes?: Write[]; result: JsonQuery<Approval> }> {
  const { input, caller, now, read, hasScope } = context;
  const isThisOne = eq(approvals.id, input.id);
  const [found] = await read(
    db
      .select({
        request: {
          apiKeyId: approvals.apiKeyId,
          route: approvals.route,
          fingerprint: approvals.fingerprint,
        },
        status: statusAt(now),
        mayDecide: sql`${mayDecide(context)}`.mapWith(Boolean),
        mayAfford: sql`${mayAfford(context)}`.mapWith(Boolean),
      })
      .from(approvals)
      .where(and(isThisOne, isVisible(context))),
  );
  if (!found) throw approvalNotFound;
  if (!found.mayDecide) throw notYoursToDecide;

  const result = selectJson(approvalMembers(context)).from(approvals).where(isThisOne);
  if (found.status === status) return { result };
  if (found.status !== "pending") throw notPending(found.status);
  if (status === "approved" && !found.mayAfford) throw overOwnBudget;

  const decision = { status, decidedBy: caller.keyId, decidedAt: now, byAdmin: hasScope("admin") };
  const writes: Write[] = [db.update(approvals).set(decision).where(isThisOne)];
  if (status === "denied") writes.push(closeApprovals({ ...found.request, now }, "superseded"));
  return { writes, result };
}
