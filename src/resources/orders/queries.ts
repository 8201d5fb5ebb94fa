import { and, type Column, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import {
  db,
  type Guard,
  type JsonQuery,
  mustExist,
  type OperationContext,
  selectJson,
} from "#core";
import { products } from "../products/tables.ts";
import { eachLine, line } from "./basket.ts";
import { orderNotFound } from "./problems.ts";
import type { Order } from "./schemas.ts";
import { orders } from "./tables.ts";

/** The one account whose orders a caller may see, or undefined for all. */
export const confinedTo = ({ caller, hasScope }: OperationContext): string | undefined =>
  hasScope("orders:fulfill") ? undefined : caller.accountId;

export const soleProductOf = (items: SQL | Column): SQL<string | null> =>
  sql`iif(json_array_length(${items}) = 1, ${items} ->> '$[0].product_id', null)`;

export const orderMembers = {
  id: orders.id,
  account_id: orders.accountId,
  status: orders.status,
  product_id: soleProductOf(orders.items),
  quantity: orders.quantity,
  items: orders.items,
  total: orders.total,
  currency: orders.currency,
  payment: orders.payment,
  customer: orders.customer,
  reference: orders.reference,
  tracking_number: orders.trackingNumber,
  created_at: orders.createdAt,
  updated_at: orders.updatedAt,
};

export const selectOrder = (id: SQL | string): JsonQuery<Order> =>
  selectJson(orderMembers).from(orders).where(eq(orders.id, id));

export const isVisibleOrder = (
  id: SQL | string,
  account: SQL | string | undefined,
): SQL | undefined =>
  and(eq(orders.id, id), account === undefined ? undefined : eq(orders.accountId, account));

/** Another account's order is answered exactly like one that does not exist. */
export const orderIsVisible = (id: SQL, account: SQL | undefined): Guard<"NOT_FOUND"> =>
  mustExist(orders, isVisibleOrder(id, account), orderNotFound);

export const moveStock = (
  direction: "-" | "+",
  lines: SQL | string,
  now: SQL | string,
): SQLWrapper =>
  db
    .update(products)
    .set({ stock: sql`${products.stock} ${sql.raw(direction)} ${line.quantity}`, updatedAt: now })
    .from(eachLine(lines))
    .where(eq(products.id, line.productId));
