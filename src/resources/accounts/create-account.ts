import { accounts, db, defineWrite, fields, newId, text } from "#core";
import { Account } from "./schemas.ts";

export const createAccount = defineWrite({
  id: "createAccount",
  route: "POST /accounts",
  status: 201,
  scope: "admin",
  summary: "Open an account",
  description: "Call this for each new customer, then give it a key with createApiKey.",
  input: fields({ name: text("The account holder's name", { max: 200, example: "Corner café" }) }),
  output: Account,
  nothingDone: "created no account",

  handler({ input: { name }, now }) {
    const id = newId("acct");
    return {
      writes: [db.insert(accounts).values({ id, name, createdAt: now })],
      data: { id, name, created_at: now, closed_at: null },
    };
  },
});
