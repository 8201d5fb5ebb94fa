import { eq, type SQL, sql } from "drizzle-orm";
import { choice, fields, id } from "../../core/input/fields.ts";
import { defineList, pageFields } from "../../core/operations/list.ts";
import { jsonObject } from "../../core/sql/select.ts";
import { STATUSES } from "./lifecycle.ts";
import { confinedTo, orderMembers } from "./queries.ts";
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

  values: ({ status, reference, account_id }, { caller }) => ({
    status,
    reference,
    account_id,
    ownAccount: confinedTo(caller),
  }),
  plan: (v) => {
    // A reference is nearly unique. The + keeps SQLite from walking a wider index in its place.
    const hasStatus = (status: SQL): SQL =>
      eq(v.reference ? sql`+${orders.status}` : sql`${orders.status}`, status);
    return {
      table: orders,
      entry: jsonObject(orderMembers),
      visible: v.ownAccount && eq(orders.accountId, v.ownAccount),
      filters: [
        v.status && hasStatus(v.status),
        v.reference && eq(orders.reference, v.reference),
        // For a confined caller this compares two values, so another account's id reads no row.
        v.account_id && eq(v.ownAccount ?? sql`${orders.accountId}`, v.account_id),
      ],
    };
  },
});
