import { db, defineWrite, fields, guard, integer, selectJson } from "#core";
import { currencyOf } from "../accounts/settings.ts";
import { duplicateSku } from "./problems.ts";
import { selectProduct } from "./queries.ts";
import { MAX_STOCK, Product, productFields } from "./schemas.ts";
import { foldForSearch, foldOldProducts, foldSku, hasSku } from "./search.ts";
import { products } from "./tables.ts";

export const createProduct = defineWrite({
  id: "createProduct",
  route: "POST /products",
  status: 201,
  location: "/products",
  scope: "products:write",
  summary: "Add a product",
  description: "Call this to offer a new product, with its price and opening stock.",
  input: fields({
    ...productFields,
    description: productFields.description.optional(),
    stock: integer("The units on hand", { min: 0, max: MAX_STOCK, example: 100 }),
  }),
  output: Product,
  problems: [duplicateSku({ id: "7b0e4c1a-52d3-4f6e-9a18-c3d5e7f90b24" })],
  nothingDone: "created no product",

  values: (input, { now, env }) => ({
    ...input,
    id: crypto.randomUUID(),
    foldedSku: foldSku(input.sku),
    searchName: foldForSearch(input.name),
    currency: currencyOf(env),
    createdAt: now,
    updatedAt: now,
  }),
  plan: (v) => ({
    guards: [
      foldOldProducts.guard(),
      guard(
        selectJson({ id: products.id }).from(products).where(hasSku(v.foldedSku)),
        duplicateSku,
      ),
    ],
    writes: [db.insert(products).values(v)],
    result: selectProduct(v.id),
  }),
});
