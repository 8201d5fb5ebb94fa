import type { Preparations } from "../../support/types.ts";

export const ACROSS_ACCOUNTS = ["products:read", "products:write"];

export const PREPARATIONS: Preparations = {
  createProduct: () => ({ sku: crypto.randomUUID() }),
};
