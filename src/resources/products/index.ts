import { defineResource } from "#core";
import { adjustStock } from "./adjust-stock.ts";
import { createProduct } from "./create-product.ts";
import { getProduct } from "./get-product.ts";
import { hints } from "./hints.ts";
import { listProducts } from "./list-products.ts";
import { foldOldProducts } from "./search.ts";
import { updateProduct } from "./update-product.ts";

export const products = defineResource({
  scopes: {
    "products:read": "See products, prices and stock",
    "products:write": "Add and change products and their stock",
  },
  operations: [listProducts, getProduct, createProduct, updateProduct, adjustStock],
  jobs: { foldOldProducts: foldOldProducts.run },
  hints,
});
