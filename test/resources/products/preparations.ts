import type { Preparations } from "../../support/types.ts";

export const ACROSS_ACCOUNTS = ["products:read", "products:write"];

export const PREPARATIONS: Preparations = {
  createProduct: () => ({ sku: crypto.randomUUID(), name: "Enamel mug", price: 1999, stock: 100 }),
};
