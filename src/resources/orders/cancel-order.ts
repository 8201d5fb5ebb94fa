import { defineWrite, fields } from "#core";
import { describeStep } from "./lifecycle.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { Order, orderId } from "./schemas.ts";
import { takeStep } from "./step.ts";

export const cancelOrder = defineWrite({
  id: "cancelOrder",
  route: "POST /orders/{id}/cancel",
  scope: "orders:write",
  consequence: "irreversible",
  summary: "Cancel an order",
  description:
    `Call this to undo an order. ${describeStep("cancelOrder")} That is final. The stock ` +
    "goes back, and the total to the budget of the key and day that placed it. " +
    "A payment is refunded. Its 'reference' stays used.",
  input: fields({ id: orderId }),
  output: Order,
  problems: [orderNotFound, invalidStep("cancelOrder", "shipped")],

  handler: (context) => takeStep("cancelOrder", context),
});
