import { defineResource } from "#core";
import { accountClosing } from "../accounts/close-account.ts";
import { cancelOrder } from "./cancel-order.ts";
import { cancelPendingOrders } from "./cancel-pending.ts";
import { confirmOrder } from "./confirm-order.ts";
import { createOrder } from "./create-order.ts";
import { orderEvents } from "./events.ts";
import { getOrder } from "./get-order.ts";
import { hints } from "./hints.ts";
import { listOrders } from "./list-orders.ts";
import { quoteOrder } from "./quote-order.ts";
import { foldOldReferences } from "./reference.ts";
import { shipOrder } from "./ship-order.ts";

export const orders = defineResource({
  scopes: {
    "orders:read": "See the account's orders",
    "orders:write": "Place and cancel orders",
    "orders:fulfill": "Confirm and ship every account's orders",
  },
  agentScopes: ["orders:read", "orders:write"],
  operations: [createOrder, quoteOrder, listOrders, getOrder, cancelOrder, confirmOrder, shipOrder],
  events: Object.values(orderEvents),
  tasks: [cancelPendingOrders],
  extensions: [accountClosing.with((id) => [cancelPendingOrders.enqueue({ account_id: id })])],
  jobs: { foldOldReferences: foldOldReferences.run },
  hints,
});
