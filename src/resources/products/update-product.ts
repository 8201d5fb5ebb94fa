import { eq } from "drizzle-orm";
import { applyClear, clearField, db, defineWrite, fields, flag, notSetAndCleared } from "#core";
import { currencyOf } from "../accounts/settings.ts";
import { productNotFound } from "./problems.ts";
import { productExists, selectProduct } from "./queries.ts";
import { Product, productFields, productId } from "./schemas.ts";
import { foldForSearch } from "./search.ts";
import { products } from "./tables.ts";

export const updateProduct = defineWrite({
  id: "updateProduct",
  route: "PATCH /products/{id}",
  scope: "products:write",
  summary: "Change a product",
  description:
    "Call this to rename, reprice or withdraw a product. A field left out, null or empty stays " +
    "as it is, and existing orders keep their prices. For stock, call adjustStock.",
  input: fields({
    id: productId,
    name: productFields.name.optional(),
    description: productFields.description.optional(),
    price: productFields.price.optional(),
    active: flag("Whether the product can be ordered").optional(),
    clear: clearField(["description"]),
  }).check(notSetAndCleared()),
  example: { price: 2499 },
  output: Product,
  problems: [productNotFound],

  values: (input, { now, env }) => ({
    ...applyClear(input),
    searchName: input.name && foldForSearch(input.name),
    currency: input.price === undefined ? undefined : currencyOf(env),
    updatedAt: now,
  }),
  plan: ({ id, ...changes }) => ({
    guards: [productExists(id)],
    writes: [db.update(products).set(changes).where(eq(products.id, id))],
    result: selectProduct(id),
  }),
});
