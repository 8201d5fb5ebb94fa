import { eq } from "drizzle-orm";
import { fields } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { lookUp } from "../../core/sql/select.ts";
import { refund } from "../accounts/budget.ts";
import { wakeWebhook } from "../events/wake.ts";
import { describeStep } from "./lifecycle.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { moveStock } from "./queries.ts";
import { Order, orderId } from "./schemas.ts";
import { stepPlan, stepValues } from "./step.ts";
import { orders } from "./tables.ts";

export const cancelOrder = defineWrite({
  id: "cancelOrder",
  route: "POST /orders/{id}/cancel",
  scope: "orders:write",
  summary: "Cancel an order",
  description:
    `Call this to undo an order. ${describeStep("cancelOrder")} That is final. The stock ` +
    "goes back, and so does the money, to the budget of the key and day that placed the order. " +
    "Its 'reference' stays used.",
  input: fields({ id: orderId }),
  output: Order,
  problems: [orderNotFound, invalidStep("cancelOrder", "shipped")],

  values: stepValues,
  plan: (v) => {
    const isThis = eq(orders.id, v.id);
    const payment = {
      keyId: lookUp(orders.apiKeyId, isThis),
      cost: lookUp(orders.total, isThis),
      at: lookUp(orders.createdAt, isThis),
    };
    return stepPlan("cancelOrder", v, {
      also: [moveStock("+", lookUp(orders.items, isThis), v.now), refund(payment)],
    });
  },
  afterCommit: (_, context) => wakeWebhook(context),
});
