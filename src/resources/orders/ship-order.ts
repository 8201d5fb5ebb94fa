import { fields, text } from "../../core/input/fields.ts";
import { defineWrite } from "../../core/operations/write.ts";
import { wakeWebhook } from "../events/wake.ts";
import { describeStep } from "./lifecycle.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { Order, orderId } from "./schemas.ts";
import { stepPlan, stepValues } from "./step.ts";

export const shipOrder = defineWrite({
  id: "shipOrder",
  route: "POST /orders/{id}/ship",
  scope: "orders:fulfill",
  summary: "Ship an order",
  description: `Call this when the goods leave. ${describeStep("shipOrder")} That is final.`,
  input: fields({
    id: orderId,
    tracking_number: text("The carrier's number for the parcel", {
      max: 100,
      trim: true,
    }).optional(),
  }),
  example: { tracking_number: "PARCEL-0001" },
  output: Order,
  problems: [orderNotFound, invalidStep("shipOrder", "pending")],

  values: (input, circumstances) => ({
    ...stepValues(input, circumstances),
    trackingNumber: input.tracking_number,
  }),
  plan: (v) => stepPlan("shipOrder", v, { trackingNumber: v.trackingNumber }),
  afterCommit: (_, context) => wakeWebhook(context),
});
