import { defineWrite, fields } from "#core";
import { describeStep } from "./lifecycle.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { Order, orderId } from "./schemas.ts";
import { takeStep } from "./step.ts";

export const confirmOrder = defineWrite({
  id: "confirmOrder",
  route: "POST /orders/{id}/confirm",
  scope: "orders:fulfill",
  summary: "Confirm an order",
  description:
    `Call this when the shop accepts an order. ${describeStep("confirmOrder")} ` +
    "An order with a 'payment' confirms itself when paid. To confirm it sooner is to take it " +
    "on account: its payment becomes void.",
  input: fields({ id: orderId }),
  output: Order,
  problems: [orderNotFound, invalidStep("confirmOrder", "cancelled")],

  handler: (context) => takeStep("confirmOrder", context),
});
