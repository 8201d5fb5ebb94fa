import { eq, sql } from "drizzle-orm";
import { defineList, fields, jsonObject, pageFields, text } from "#core";
import { productMembers } from "./queries.ts";
import { Product } from "./schemas.ts";
import { foldOldProducts, foldSku, hasSku, nameHasAll, searchWords } from "./search.ts";
import { products } from "./tables.ts";

export const listProducts = defineList({
  id: "listProducts",
  route: "GET /products",
  scope: "products:read",
  summary: "Find products",
  description:
    "Call this before ordering, for a product's id, stock and price (in minor units). Newest first. " +
    "Withdrawn products are listed only for the scope products:write.",
  input: fields({
    q: text(
      "Words that must all be in the name, in any order and letter case. " +
        "Part of a word matches, so use the singular: lamp, not lamps",
      {
        min: 0,
        max: 200,
      },
    ).optional(),
    sku: text("One product's exact SKU", { max: 64, trim: true }).optional(),
    ...pageFields,
  }),
  output: Product,

  values: ({ q, sku }, { hasScope }) => ({
    sku: sku && foldSku(sku),
    words: q === undefined ? undefined : searchWords(q),
    active: hasScope("products:write") ? undefined : true,
  }),
  plan: (v) => ({
    guards: [(v.sku ?? v.words) && foldOldProducts.guard()],
    table: products,
    entry: jsonObject(productMembers),
    filters: [
      // The + keeps SQLite from walking the active products in search of one SKU.
      v.active &&
        eq(v.sku !== undefined ? sql`+${products.active}` : sql`${products.active}`, v.active),
      v.sku && hasSku(v.sku),
      v.words && nameHasAll(v.words),
    ],
  }),
});
