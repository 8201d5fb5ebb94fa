import * as z from "zod";
import { amount, currency, money, text, timestamp, uuid } from "#core";

export const MAX_STOCK = 1_000_000_000;

export const productId = uuid("The product's id, from listProducts");

export const productFields = {
  sku: text("The merchant's own code for the product, unique in any letter case", {
    max: 64,
    example: "MUG-01",
    trim: true,
  }),
  name: text("The name that buyers search for", { max: 200, example: "Enamel mug" }),
  description: text("What buyers should know", { max: 2000, example: "Holds 350 ml." }),
  price: amount("The price of one unit", {
    min: 0,
    max: 1_000_000_000,
    example: 1999,
  }),
};

export const Product = z
  .object({
    id: z.uuid().describe("The product's id, a UUID. Order it as product_id."),
    sku: z.string().describe("The merchant's own code for the product."),
    name: z.string().describe("The product's name, as the merchant wrote it."),
    description: z.string().nullable().describe("The merchant's description, or null."),
    price: money("The price of one unit"),
    currency,
    stock: z.int().min(0).describe("The units that can be ordered now."),
    active: z.boolean().describe("False if the product cannot be ordered."),
    created_at: timestamp("When the product was added"),
    updated_at: timestamp("When the product or its stock last changed"),
  })
  .meta({ id: "Product" });
export type Product = z.output<typeof Product>;
