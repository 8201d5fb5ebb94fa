import { defineRead, fields } from "#core";
import { orderNotFound } from "./problems.ts";
import { confinedTo, orderIsVisible, selectOrder } from "./queries.ts";
import { Order, orderId } from "./schemas.ts";

export const getOrder = defineRead({
  id: "getOrder",
  route: "GET /orders/{id}",
  scope: "orders:read",
  summary: "Get an order",
  description: "Call this for an order as it stands now, with its status and tracking number.",
  input: fields({ id: orderId }),
  output: Order,
  problems: [orderNotFound],

  values: ({ id }, context) => ({ id, account: confinedTo(context) }),
  plan: (v) => ({ guards: [orderIsVisible(v.id, v.account)], result: selectOrder(v.id) }),
});
