import type { SQL } from "drizzle-orm";
import {
  defineExtensionPoint,
  type HandlerContext,
  type OperationContext,
  type Write,
} from "#core";
import type { Payment } from "./schemas.ts";
import type { OrderRow } from "./tables.ts";

export interface PaymentProvider {
  /** The payment that a new order starts with unless it is free, or nothing to ask for none. */
  request(orderId: string, context: OperationContext): Payment | undefined;
  /** Joins the plan of createOrder, after the order's row, when `request` gave a payment. */
  onPlaced(orderId: SQL<string>): Write;
  /** Joins the commit that confirms, ships or cancels. `order` is as that step leaves it. */
  onStep(order: OrderRow, context: HandlerContext): Promise<Write[]>;
}

/** At most one resource takes the money for orders. With none, every `payment` is null. */
export const paymentProvider = defineExtensionPoint<PaymentProvider>();
