import { and, eq } from "drizzle-orm";
import { accounts, db, defineRead, fields } from "#core";
import { inReach, OWNER_SCOPE } from "./owner.ts";
import { accountNotFound } from "./problems.ts";
import { accountMembers } from "./queries.ts";
import { Account, accountId } from "./schemas.ts";

export const getAccount = defineRead({
  id: "getAccount",
  route: "GET /accounts/{id}",
  scope: OWNER_SCOPE,
  summary: "Get an account",
  description: "Call this for the name behind an 'account_id'.",
  input: fields({ id: accountId }),
  output: Account,
  problems: [accountNotFound],

  async handler(context) {
    const isThis = and(eq(accounts.id, context.input.id), inReach(accounts.id, context));
    const [account] = await context.read(db.select(accountMembers).from(accounts).where(isThis));
    if (!account) throw accountNotFound;
    return { data: account };
  },
});
