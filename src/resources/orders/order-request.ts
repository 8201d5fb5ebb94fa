import type * as z from "zod";
import { amount, fields, integer, isRecord, list, rule, uuid } from "#core";
import { productId } from "../products/schemas.ts";
import { Customer } from "./customer.ts";
import { reference } from "./schemas.ts";

const MAX_UNITS = 100;

const quantity = (about: string): z.ZodNumber =>
  integer(about, { min: 1, max: MAX_UNITS, example: 1 });

const Item = fields({
  product_id: productId,
  quantity: quantity("Units of this product in this order"),
}).meta({ id: "OrderItem" });

/** The input of createOrder and quoteOrder. */
export const OrderRequest = fields({
  product_id: uuid("The product's id, from listProducts. Required without 'items'").optional(),
  quantity: quantity("Units to buy. Required without 'items'").optional(),
  items: list(
    `Required for several products, in place of 'product_id' and 'quantity'. ` +
      `An order takes at most ${MAX_UNITS} units of a product, over all its lines`,
    Item,
    { min: 1, max: 50 },
  ).optional(),
  customer: Customer.describe("Who the order is for, and where it goes.").optional(),
  reference: reference(
    "Your own order number, such as a PO number. It stops a duplicate even under a new " +
      "idempotency key: your account can never use it again, even after a cancellation",
  ).optional(),
  max_total: amount("Refuse the order if it costs more than this", {
    min: 0,
    max: 1e15,
  }).optional(),
}).check(
  rule((order, report) => {
    for (const field of ["product_id", "quantity"] as const) {
      if (order.items === undefined && order[field] === undefined) {
        report([field], "required", "is missing");
      } else if (order.items !== undefined && order[field] !== undefined) {
        report([field], "conflict", "cannot be sent together with 'items'");
      }
    }
  }),
  rule(({ items }, report) => {
    const countable = Array.isArray(items) ? items.map(asCountable) : [];
    for (const { index, quantity, repeated } of mergeLines(countable)) {
      if (repeated && quantity > MAX_UNITS) {
        const says = `adds up to ${quantity} with the same product's later lines`;
        report(["items", index, "quantity"], "too_large", says);
      }
    }
  }),
);
export type OrderRequest = z.output<typeof OrderRequest>;

export const exampleOrder = { product_id: "7b0e4c1a-52d3-4f6e-9a18-c3d5e7f90b24", quantity: 2 };

/** One product of an order. `index` is where the caller first listed it. */
export interface Line {
  product_id: string;
  quantity: number;
  index: number;
  repeated: boolean;
}

export function linesOf({ items, product_id = "", quantity = 0 }: OrderRequest): Line[] {
  return mergeLines(items ?? [{ product_id, quantity }]);
}

function mergeLines(items: (z.output<typeof Item> | undefined)[]): Line[] {
  const lines = new Map<string, Line>();
  for (const [index, item] of items.entries()) {
    if (!item) continue;
    const line = lines.get(item.product_id);
    if (line) Object.assign(line, { quantity: line.quantity + item.quantity, repeated: true });
    else lines.set(item.product_id, { ...item, index, repeated: false });
  }
  return [...lines.values()];
}

/** A rule sees invalid items too. Those have field errors of their own, and are left out of the sums. */
function asCountable(item: unknown): z.output<typeof Item> | undefined {
  if (!isRecord(item)) return undefined;
  const { product_id, quantity } = item;
  const counts = typeof quantity === "number" && quantity <= MAX_UNITS;
  return counts && typeof product_id === "string" ? { product_id, quantity } : undefined;
}
