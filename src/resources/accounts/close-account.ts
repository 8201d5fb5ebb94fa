import { and, eq, isNull } from "drizzle-orm";
import { accounts } from "../../core/access/tables.ts";
import { fields } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { db } from "../../core/sql/select.ts";
import { announceAccount } from "./announce.ts";
import { accountNotFound } from "./problems.ts";
import { accountExists, selectAccount } from "./queries.ts";
import { Account, accountId } from "./schemas.ts";

export const closeAccount = defineWrite({
  id: "closeAccount",
  route: "POST /accounts/{id}/close",
  scope: "admin",
  worksInMaintenance: true,
  summary: "Close an account",
  description:
    "Call this to stop all of an account's keys at once and for good. Its records stay. " +
    "Closing a closed account succeeds and changes nothing.",
  input: fields({ id: accountId }),
  output: Account,
  problems: [accountNotFound],

  values: ({ id }, { now }) => ({ id, now }),
  plan: (v) => ({
    guards: [accountExists(v.id)],
    writes: [
      db
        .update(accounts)
        .set({ closedAt: v.now })
        .where(and(eq(accounts.id, v.id), isNull(accounts.closedAt))),
    ],
    result: selectAccount(v.id),
  }),
  afterCommit: announceAccount,
});
