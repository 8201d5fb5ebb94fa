import { and, eq } from "drizzle-orm";
import { accounts, apiKeys, defineList, fields, jsonObject, mustExist, pageFields } from "#core";
import { inReach, OWNER_SCOPE } from "./owner.ts";
import { accountNotFound } from "./problems.ts";
import { keyMembers } from "./queries.ts";
import { ApiKey, accountId } from "./schemas.ts";

export const listApiKeys = defineList({
  id: "listApiKeys",
  route: "GET /accounts/{id}/keys",
  scope: OWNER_SCOPE,
  summary: "List an account's API keys",
  description:
    "Call this to find a key's id, limits and spending. Newest first, revoked and expired keys included, " +
    "secrets never.",
  input: fields({ id: accountId, ...pageFields }),
  output: ApiKey,
  problems: [accountNotFound],

  handler(context) {
    const { input, now } = context;
    const isAccount = and(eq(accounts.id, input.id), inReach(accounts.id, context));
    return {
      guards: [mustExist(accounts, isAccount, accountNotFound)],
      table: apiKeys,
      entry: jsonObject(keyMembers(now)),
      visible: eq(apiKeys.accountId, input.id),
    };
  },
});
