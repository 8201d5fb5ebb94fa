import { and, eq } from "drizzle-orm";
import { defineRead, fields, selectJson } from "#core";
import { approvals } from "../tables.ts";
import { approvalNotFound } from "./problems.ts";
import { approvalMembers, isVisible } from "./queries.ts";
import { Approval, approvalId } from "./schemas.ts";

export const getApproval = defineRead({
  id: "getApproval",
  route: "GET /approvals/{id}",
  scope: null,
  summary: "See an approval",
  description: "Call this to learn whether a person has approved a request over budget.",
  input: fields({ id: approvalId }),
  output: Approval,
  problems: [approvalNotFound],

  async handler(context) {
    const [found] = await context.read(
      selectJson(approvalMembers(context))
        .from(approvals)
        .where(and(eq(approvals.id, context.input.id), isVisible(context))),
    );
    if (!found) throw approvalNotFound;
    return { data: found.json };
  },
});
