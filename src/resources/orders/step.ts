// Confirming, shipping and cancelling: each is written once, whoever causes it.

import { eq } from "drizzle-orm";
import {
  db,
  type HandlerContext,
  type JsonQuery,
  type OperationContext,
  type Read,
  type Write,
} from "#core";
import { refund } from "../accounts/budget.ts";
import { orderEvents } from "./events.ts";
import { STEPS, type Step, stepsFrom } from "./lifecycle.ts";
import { paymentProvider } from "./payment-provider.ts";
import { invalidStep, orderNotFound } from "./problems.ts";
import { confinedTo, isVisibleOrder, moveStock, selectOrder } from "./queries.ts";
import type { Order } from "./schemas.ts";
import { type OrderRow, orders } from "./tables.ts";

export async function stepWrites(
  step: Step,
  order: OrderRow,
  context: HandlerContext,
  changes: Partial<OrderRow> = {},
): Promise<Write[]> {
  if (!stepsFrom(order.status).includes(step)) throw invalidStep(step, order.status);
  const status = STEPS[step].to;
  const { now } = context;
  const spending = { keyId: order.apiKeyId, cost: order.total, at: order.createdAt };
  const [provider] = paymentProvider.all();
  const paymentWrites = await provider?.onStep({ ...order, ...changes, status }, context);
  return [
    db
      .update(orders)
      .set({ ...changes, status, updatedAt: now })
      .where(eq(orders.id, order.id)),
    ...(status === "cancelled"
      ? [moveStock("+", JSON.stringify(order.items), now), refund(spending)]
      : []),
    ...(paymentWrites ?? []),
    orderEvents[status].record(selectOrder(order.id)),
  ];
}

/** The handler of an operation that takes a step. */
export async function takeStep(
  step: Step,
  context: OperationContext & { input: { id: string }; read: Read },
  changes?: Partial<OrderRow>,
): Promise<{ writes: Write[]; result: JsonQuery<Order> }> {
  const { input, read } = context;
  const [order] = await read(
    db
      .select()
      .from(orders)
      .where(isVisibleOrder(input.id, confinedTo(context))),
  );
  if (!order) throw orderNotFound;
  return { writes: await stepWrites(step, order, context, changes), result: selectOrder(order.id) };
}
