// What createOrder and quoteOrder share: an order's lines, priced and checked.

import { type Column, eq, gt, lt, not, type SQL, sql } from "drizzle-orm";
import {
  foldIdentifier,
  type Guards,
  guard,
  jsonBoolean,
  jsonObject,
  type OperationContext,
  oneRow,
  type Placeholders,
  selectJson,
} from "#core";
import { withinBudget } from "../accounts/budget.ts";
import { overBudgetExample } from "../accounts/problems.ts";
import { currencyOf } from "../accounts/settings.ts";
import { products } from "../products/tables.ts";
import { type Line, linesOf, type OrderRequest } from "./order-request.ts";
import {
  duplicateReference,
  insufficientStock,
  maxTotalExceeded,
  productUnavailable,
} from "./problems.ts";
import { foldOldReferences, hasReference } from "./reference.ts";
import type { Order } from "./schemas.ts";
import { orders } from "./tables.ts";

type Basket = {
  lines: Line[];
  /** Present when the caller sent `items`, so that fields are named as the caller would. */
  itemised: true | undefined;
  quantity: number;
  foldedReference: string | undefined;
  maxTotal: number | undefined;
  currency: string;
  accountId: string;
  keyId: string;
  now: string;
};

export function basketOf(request: OrderRequest, { caller, now, env }: OperationContext): Basket {
  const lines = linesOf(request);
  return {
    lines,
    itemised: request.items && true,
    quantity: lines.reduce((units, line) => units + line.quantity, 0),
    foldedReference: request.reference && foldIdentifier(request.reference),
    maxTotal: request.max_total,
    currency: currencyOf(env),
    accountId: caller.accountId,
    keyId: caller.keyId,
    now,
  };
}

/** Lines travel as one JSON value, because a D1 statement takes only 100 parameters. */
export const eachLine = (lines: SQL | Column | string): SQL => sql`json_each(${lines}) as line`;

export const line = {
  productId: sql<string>`(line.value ->> 'product_id')`,
  quantity: sql<number>`(line.value ->> 'quantity')`,
};

/** A price set before a change of CURRENCY is not a price in this one. */
const isOrderable = (v: Placeholders<Basket>): SQL =>
  sql`(${products.active} and ${products.currency} = ${v.currency})`;

/** CROSS JOIN makes SQLite walk the lines in order and look each product up. */
const orderableLines = (v: Placeholders<Basket>): SQL =>
  sql`${eachLine(v.lines)} cross join ${products}
    on ${products.id} = ${line.productId} and ${isOrderable(v)}`;

export const totalOf = (v: Placeholders<Basket>): SQL<number> =>
  sql`(select sum(${products.price} * ${line.quantity}) from ${orderableLines(v)})`;

export function itemsOf(v: Placeholders<Basket>): SQL<Order["items"]> {
  const item = jsonObject({
    product_id: products.id,
    sku: products.sku,
    name: products.name,
    quantity: line.quantity,
    unit_price: products.price,
  });
  return sql`json((select json_group_array(${item}) from ${orderableLines(v)}))`;
}

export const basketProblems = [
  duplicateReference({ id: "ord_01a2b3c4d5e6f708192a3b4c5d6e7f80", status: "pending" }),
  overBudgetExample("quantity"),
  productUnavailable([{ at: "", exists: false }]),
  insufficientStock({ at: "", wanted: 10, stock: 3, repeated: false }),
  maxTotalExceeded({ total: 7500, max: 5000 }),
];

type BasketCode = (typeof basketProblems)[number]["type"]["code"];

export function basketGuards(v: Placeholders<Basket>): Guards<BasketCode> {
  const isItemised = v.itemised !== undefined;
  const at = isItemised ? sql<string>`'items[' || (line.value ->> 'index') || '].'` : sql<"">`''`;
  const repeated = jsonBoolean(sql`line.value ->> 'repeated'`);
  const total = totalOf(v);
  return [
    v.foldedReference && foldOldReferences.guard(),
    // First, because it means that the order already exists.
    v.foldedReference &&
      guard(
        selectJson({ id: orders.id, status: orders.status })
          .from(orders)
          .where(hasReference(v.foldedReference, v.accountId)),
        duplicateReference,
      ),
    withinBudget({ keyId: v.keyId, cost: total, at: v.now }, isItemised ? "items" : "quantity"),
    guard(
      selectJson({ at, exists: jsonBoolean(sql`${products.id} is not null`) })
        .from(eachLine(v.lines))
        .leftJoin(products, eq(products.id, line.productId))
        .where(not(sql`coalesce(${isOrderable(v)}, false)`)),
      (_, lines) => productUnavailable(lines),
    ),
    guard(
      selectJson({ at, wanted: line.quantity, stock: products.stock, repeated })
        .from(orderableLines(v))
        .where(lt(products.stock, line.quantity)),
      insufficientStock,
    ),
    v.maxTotal &&
      guard(
        selectJson({ total, max: v.maxTotal }).from(oneRow).where(gt(total, v.maxTotal)),
        maxTotalExceeded,
      ),
  ];
}
