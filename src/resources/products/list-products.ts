import { and, eq, sql } from "drizzle-orm";
import { defineList, fields, jsonObject, pageFields, text } from "#core";
import { EMPTY_SHORTLIST, firstMatches, shortlistByName } from "./name-index.ts";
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

  values: ({ q = "", sku }, { hasScope }) => {
    const words = searchWords(q);
    return {
      sku: sku && foldSku(sku),
      words: words.length > 0 ? words : undefined,
      // One SKU is found faster without it.
      shortlist: words.length > 0 && sku === undefined ? EMPTY_SHORTLIST : undefined,
      active: hasScope("products:write") ? undefined : true,
    };
  },
  lookAhead: async ({ words, shortlist, active }, page) =>
    words && shortlist && { shortlist: await shortlistByName(words, active ?? false, page) },
  plan: (v) => {
    // The + keeps SQLite from walking the active products in search of a few.
    const active = (v.sku ?? v.words) ? sql`+${products.active}` : sql`${products.active}`;
    const matches = and(
      v.active && eq(active, v.active),
      v.sku && hasSku(v.sku),
      v.words && nameHasAll(v.words),
    );
    return {
      guards: [(v.sku ?? v.words) && foldOldProducts.guard()],
      table: products,
      entry: jsonObject(productMembers),
      filters: [v.shortlist === undefined ? matches : firstMatches(v.shortlist, matches)],
    };
  },
});
