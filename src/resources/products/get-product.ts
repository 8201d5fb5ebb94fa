import { defineRead, fields } from "#core";
import { productNotFound } from "./problems.ts";
import { productExists, selectProduct } from "./queries.ts";
import { Product, productId } from "./schemas.ts";

export const getProduct = defineRead({
  id: "getProduct",
  route: "GET /products/{id}",
  scope: "products:read",
  summary: "Get a product",
  description:
    "Call this for one product's current price and stock, and whether it can be ordered.",
  input: fields({ id: productId }),
  output: Product,
  problems: [productNotFound],

  values: (input) => input,
  plan: (v) => ({ guards: [productExists(v.id)], result: selectProduct(v.id) }),
});
