import { defineRead, oneRow, selectJson } from "#core";
import { basketGuards, basketOf, basketProblems, itemsOf, totalOf } from "./basket.ts";
import { exampleOrder, OrderRequest } from "./order-request.ts";
import { soleProductOf } from "./queries.ts";
import { Quote } from "./schemas.ts";

export const quoteOrder = defineRead({
  id: "quoteOrder",
  route: "POST /orders/quote",
  scope: "orders:write",
  summary: "Price and check an order",
  description:
    "Call this to learn an order's total, or the error that createOrder would give, without " +
    "buying. It needs no 'customer'. " +
    "It reserves nothing: to be safe from a price rise, order with the total as " +
    "'max_total'.",
  input: OrderRequest,
  example: exampleOrder,
  output: Quote,
  problems: basketProblems,

  values: basketOf,
  plan: (v) => ({
    guards: basketGuards(v),
    result: selectJson({
      product_id: soleProductOf(v.lines),
      quantity: v.quantity,
      items: itemsOf(v),
      total: totalOf(v),
      currency: v.currency,
    }).from(oneRow),
  }),
});
