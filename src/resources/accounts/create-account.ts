import { accounts } from "../../core/access/tables.ts";
import { newId } from "../../core/ids.ts";
import { fields, text } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { db } from "../../core/sql/select.ts";
import { selectAccount } from "./queries.ts";
import { Account } from "./schemas.ts";

export const createAccount = defineWrite({
  id: "createAccount",
  route: "POST /accounts",
  status: 201,
  scope: "admin",
  summary: "Open an account",
  description: "Call this for each new customer, then give it a key with createApiKey.",
  input: fields({ name: text("The account holder's name", { max: 200, example: "Corner café" }) }),
  example: { name: "Corner café" },
  output: Account,
  nothingDone: "created no account",

  values: ({ name }, { now }) => ({ id: newId("acct"), name, createdAt: now }),
  plan: (v) => ({ writes: [db.insert(accounts).values(v)], result: selectAccount(v.id) }),
});
