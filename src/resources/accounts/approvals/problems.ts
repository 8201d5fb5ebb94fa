import { finding, fromFindings, INVALID_TRANSITION, notFound, type Problem } from "#core";
import { notYourKey } from "../problems.ts";
import type { Approval } from "./schemas.ts";

export const approvalNotFound = notFound("approval", "the error that had 'approval_id'");

export const notYoursToDecide = notYourKey.with({
  message: "Only the parent of the key that asks, or an admin's key other than it, may decide.",
});

export const overOwnBudget = notYourKey.with({
  message: "This costs more than is left of this owner key's own budget.",
});

export const notPending = (status: Approval["status"]): Problem<"INVALID_TRANSITION"> =>
  INVALID_TRANSITION(
    fromFindings(
      [finding("id", status, `'id' names an approval that is ${status}, and no longer pending.`)],
      "Only a pending approval can be decided. Find those with listApprovals.",
    ),
  );
