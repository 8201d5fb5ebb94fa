import { eq, sql } from "drizzle-orm";
import { db, defineWrite, lookUp, newId } from "#core";
import { charge } from "../accounts/budget.ts";
import { basketGuards, basketOf, basketProblems, itemsOf, totalOf } from "./basket.ts";
import { describeOrder } from "./describe-order.ts";
import { orderEvents } from "./events.ts";
import { exampleOrder, OrderRequest } from "./order-request.ts";
import { paymentProvider } from "./payment-provider.ts";
import { moveStock, selectOrder } from "./queries.ts";
import { Order } from "./schemas.ts";
import { orders } from "./tables.ts";

export const createOrder = defineWrite({
  id: "createOrder",
  route: "POST /orders",
  status: 201,
  location: "/orders",
  scope: "orders:write",
  consequence: "spends",
  summary: "Place an order",
  description:
    "Call this to buy: send 'product_id' and 'quantity', or 'items'. All or nothing, it takes " +
    "stock, spends the key's budget and fixes prices. Give any 'payment.url' to a person. " +
    "A replay shows the order as it was: getOrder has it now.",
  input: OrderRequest,
  example: exampleOrder,
  output: Order,
  problems: basketProblems,
  nothingDone: "created no order",
  describeInput: describeOrder,

  values: (input, context) => {
    const id = newId("ord");
    return {
      ...basketOf(input, context),
      customer: input.customer,
      reference: input.reference,
      id,
      payment: paymentProvider.all()[0]?.request(id, context),
    };
  },
  plan: (v) => ({
    guards: basketGuards(v),
    writes: [
      db.insert(orders).values({
        id: v.id,
        accountId: v.accountId,
        apiKeyId: v.keyId,
        status: "pending",
        items: itemsOf(v),
        quantity: v.quantity,
        total: totalOf(v),
        currency: v.currency,
        payment: v.payment && sql`iif(${totalOf(v)} > 0, ${v.payment}, null)`,
        customer: v.customer,
        reference: v.reference,
        foldedReference: v.foldedReference,
        createdAt: v.now,
        updatedAt: v.now,
      }),
      moveStock("-", v.lines, v.now),
      charge({ keyId: v.keyId, cost: lookUp(orders.total, eq(orders.id, v.id)), at: v.now }),
      v.payment && paymentProvider.all()[0]?.onPlaced(v.id),
      orderEvents.created.record(selectOrder(v.id)),
    ],
    result: selectOrder(v.id),
  }),
});
