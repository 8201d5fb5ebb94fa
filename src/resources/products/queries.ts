import { eq, type SQL } from "drizzle-orm";
import { type Guard, type JsonQuery, mustExist, selectJson } from "#core";
import { productNotFound } from "./problems.ts";
import type { Product } from "./schemas.ts";
import { products } from "./tables.ts";

export const productMembers = {
  id: products.id,
  sku: products.sku,
  name: products.name,
  description: products.description,
  price: products.price,
  currency: products.currency,
  stock: products.stock,
  active: products.active,
  created_at: products.createdAt,
  updated_at: products.updatedAt,
};

export const selectProduct = (id: SQL): JsonQuery<Product> =>
  selectJson(productMembers).from(products).where(eq(products.id, id));

export const productExists = (id: SQL): Guard<"NOT_FOUND"> =>
  mustExist(products, eq(products.id, id), productNotFound);
