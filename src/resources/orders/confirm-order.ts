import { fields } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { wakeWebhook } from "../events/wake.ts";
import { describeStep } from "./lifecycle.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { Order, orderId } from "./schemas.ts";
import { stepPlan, stepValues } from "./step.ts";

export const confirmOrder = defineWrite({
  id: "confirmOrder",
  route: "POST /orders/{id}/confirm",
  scope: "orders:fulfill",
  summary: "Confirm an order",
  description: `Call this when the shop accepts an order. ${describeStep("confirmOrder")}`,
  input: fields({ id: orderId }),
  output: Order,
  problems: [orderNotFound, invalidStep("confirmOrder", "cancelled")],

  values: stepValues,
  plan: (v) => stepPlan("confirmOrder", v),
  afterCommit: (_, context) => wakeWebhook(context),
});
