import * as z from "zod";
import { currency, id, money, text, timestamp } from "#core";
import { Customer } from "./customer.ts";
import { STATUSES } from "./lifecycle.ts";

export const orderId = id("ord", "The order's id, from createOrder or listOrders");

export const reference = (about: string): z.ZodString => text(about, { max: 100, trim: true });

const Item = z
  .object({
    product_id: z.uuid().describe("The product's id, a UUID."),
    sku: z.string().describe("The product's code at purchase."),
    name: z.string().describe("The product's name at purchase."),
    quantity: z.int().min(1).describe("The units of this product."),
    unit_price: money("The price of one unit at purchase"),
  })
  .meta({ id: "OrderItem" });

export const Quote = z
  .object({
    product_id: z.uuid().nullable().describe("The one product's id, or null if there are several."),
    quantity: z.int().min(1).describe("The units of all items together."),
    items: z.array(Item).describe("One entry for each product, in the order first sent."),
    total: money("The price of all items, with nothing added for tax or shipping"),
    currency,
  })
  .meta({ id: "Quote" });

export const Payment = z.object({
  status: z
    .enum(["due", "processing", "paid", "void", "refunding", "refunded", "refund_failed"])
    .describe(
      "due: a person must pay at 'url'. processing: a slow payment has begun, so wait. " +
        "void: nothing is to be paid here. refund_failed: tell a person.",
    ),
  url: z.url().describe("The page to pay on. Give it to a person: you cannot pay yourself."),
  due_by: timestamp("When the order is cancelled if it is still unpaid"),
});
export type Payment = z.output<typeof Payment>;

export const Order = z
  .object({
    id: z.string().describe("The order's id, which starts with ord_."),
    account_id: z.string().describe("The id of the account that placed the order."),
    status: z
      .enum(STATUSES)
      .describe("pending, then confirmed, then shipped. It can be cancelled until it ships."),
    ...Quote.shape,
    // Optional, because stored answers and events may be older than this member.
    payment: Payment.nullable().optional().describe("How it is paid, or null if not online."),
    customer: Customer.nullable().describe("Who the order is for, as sent, or null."),
    reference: z.string().nullable().describe("The buyer's own order number, or null."),
    tracking_number: z.string().nullable().describe("The carrier's number, or null."),
    created_at: timestamp("When the order was placed"),
    updated_at: timestamp("When its status or its payment last changed"),
  })
  .meta({ id: "Order" });
export type Order = z.output<typeof Order>;
