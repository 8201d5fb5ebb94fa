import { type Column, eq, type SQL, sql } from "drizzle-orm";
import { choice, defineList, fields, foldIdentifier, id, jsonObject, pageFields } from "#core";
import { STATUSES } from "./lifecycle.ts";
import { confinedTo, orderMembers } from "./queries.ts";
import { foldOldReferences, hasReference } from "./reference.ts";
import { Order, reference } from "./schemas.ts";
import { orders } from "./tables.ts";

export const listOrders = defineList({
  id: "listOrders",
  route: "GET /orders",
  scope: "orders:read",
  summary: "List orders",
  description:
    "Call this to find orders, or to check by 'reference' whether one was placed. Newest first. " +
    "You see your account's orders, or all with the scope orders:fulfill.",
  input: fields({
    status: choice("Only orders in this state", STATUSES).optional(),
    reference: reference("Only the order placed with this 'reference'").optional(),
    account_id: id("acct", "Only this account's orders, from an order's account_id").optional(),
    ...pageFields,
  }),
  output: Order,

  values: ({ status, reference, account_id }, context) => ({
    status,
    reference: reference && foldIdentifier(reference),
    account_id,
    ownAccount: confinedTo(context),
  }),
  plan: (v) => {
    // A reference is nearly unique. The + keeps SQLite from walking a wider index in its place.
    const is = (column: Column, value: SQL): SQL =>
      eq(v.reference !== undefined ? sql`+${column}` : sql`${column}`, value);
    return {
      guards: [v.reference && foldOldReferences.guard()],
      table: orders,
      entry: jsonObject(orderMembers),
      visible: v.ownAccount && is(orders.accountId, v.ownAccount),
      filters: [
        v.status && is(orders.status, v.status),
        v.reference && hasReference(v.reference, v.ownAccount ?? v.account_id),
        // For a confined caller this compares two values, so another account's id reads no row.
        v.account_id &&
          (v.ownAccount !== undefined
            ? eq(v.ownAccount, v.account_id)
            : is(orders.accountId, v.account_id)),
      ],
    };
  },
});
