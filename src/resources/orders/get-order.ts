import { fields } from "../../core/input/fields.ts";
import { defineRead } from "../../core/operations/read.ts";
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

  values: ({ id }, { caller }) => ({ id, account: confinedTo(caller) }),
  plan: (v) => ({ guards: [orderIsVisible(v.id, v.account)], result: selectOrder(v.id) }),
});
