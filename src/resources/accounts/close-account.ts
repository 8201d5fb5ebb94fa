import { and, eq, isNull, type SQL } from "drizzle-orm";
import { accounts, db, defineExtensionPoint, defineWrite, fields, type Write } from "#core";
import { announceAccount } from "./announce.ts";
import { accountNotFound } from "./problems.ts";
import { accountExists, selectAccount } from "./queries.ts";
import { Account, accountId } from "./schemas.ts";

/** Other resources add their own writes to the commit that closes an account. */
export const accountClosing = defineExtensionPoint<(accountId: SQL<string>) => Write[]>();

export const closeAccount = defineWrite({
  id: "closeAccount",
  route: "POST /accounts/{id}/close",
  scope: "admin",
  worksInMaintenance: true,
  consequence: "irreversible",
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
      ...accountClosing.all().flatMap((writesFor) => writesFor(v.id)),
    ],
    result: selectAccount(v.id),
  }),
  afterCommit: announceAccount,
});
