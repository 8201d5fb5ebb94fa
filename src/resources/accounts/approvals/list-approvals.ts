import { eq } from "drizzle-orm";
import { choice, defineList, fields, jsonObject, pageFields } from "#core";
import { OWNER_SCOPE } from "../owner.ts";
import { approvals } from "../tables.ts";
import { approvalMembers, isVisible, statusAt } from "./queries.ts";
import { Approval, STATUSES } from "./schemas.ts";

export const listApprovals = defineList({
  id: "listApprovals",
  route: "GET /approvals",
  scope: OWNER_SCOPE,
  summary: "List approvals",
  description: "Call this to see what agents have asked to spend past their budgets. Newest first.",
  input: fields({
    status: choice("Only those in this status", STATUSES).optional(),
    ...pageFields,
  }),
  output: Approval,

  handler: (context) => ({
    table: approvals,
    entry: jsonObject(approvalMembers(context)),
    visible: isVisible(context),
    filters: [context.input.status && eq(statusAt(context.now), context.input.status)],
  }),
});
