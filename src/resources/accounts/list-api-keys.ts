import { eq } from "drizzle-orm";
import { apiKeys, defineList, fields, jsonObject, pageFields } from "#core";
import { accountNotFound } from "./problems.ts";
import { accountExists, keyMembers } from "./queries.ts";
import { ApiKey, accountId } from "./schemas.ts";

export const listApiKeys = defineList({
  id: "listApiKeys",
  route: "GET /accounts/{id}/keys",
  scope: "admin",
  summary: "List an account's API keys",
  description:
    "Call this to find a key's id and limits. Newest first, revoked and expired keys included, " +
    "secrets never.",
  input: fields({ id: accountId, ...pageFields }),
  output: ApiKey,
  problems: [accountNotFound],

  values: ({ id }) => ({ id }),
  plan: (v) => ({
    guards: [accountExists(v.id)],
    table: apiKeys,
    entry: jsonObject(keyMembers),
    visible: eq(apiKeys.accountId, v.id),
  }),
});
