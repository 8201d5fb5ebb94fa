import { defineWrite, fields, text } from "#core";
import { describeStep } from "./lifecycle.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { Order, orderId } from "./schemas.ts";
import { takeStep } from "./step.ts";

export const shipOrder = defineWrite({
  id: "shipOrder",
  route: "POST /orders/{id}/ship",
  scope: "orders:fulfill",
  consequence: "irreversible",
  summary: "Ship an order",
  description: `Call this when the goods leave. ${describeStep("shipOrder")} That is final.`,
  input: fields({
    id: orderId,
    tracking_number: text("The carrier's number for the parcel", {
      max: 100,
      trim: true,
    }).optional(),
  }),
  output: Order,
  problems: [orderNotFound, invalidStep("shipOrder", "pending")],

  handler: (context) =>
    takeStep("shipOrder", context, { trackingNumber: context.input.tracking_number }),
});
