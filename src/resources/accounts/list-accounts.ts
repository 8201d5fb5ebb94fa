import { accounts, defineList, fields, jsonObject, pageFields } from "#core";
import { accountMembers } from "./queries.ts";
import { Account } from "./schemas.ts";

export const listAccounts = defineList({
  id: "listAccounts",
  route: "GET /accounts",
  scope: "admin",
  summary: "List accounts",
  description: "Call this to find an account's id. Newest first, closed accounts included.",
  input: fields(pageFields),
  output: Account,

  values: () => ({}),
  plan: () => ({ table: accounts, entry: jsonObject(accountMembers) }),
});
