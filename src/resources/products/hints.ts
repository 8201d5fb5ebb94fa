import type { ConsoleHints } from "#core";
import type { Product } from "./schemas.ts";

const fields = { sku: { label: "SKU" }, active: { label: "For sale" } };

export const hints: ConsoleHints = {
  listProducts: {
    columns: ["sku", "price", "stock"],
    fields,
    detail: ({ price, stock }: Product, money) => `${money(price)}, ${stock} in stock`,
    status({ active, stock }: Product) {
      if (!active) return ["withdrawn"];
      return stock > 0 ? ["in stock", "good"] : ["sold out", "warn"];
    },
  },
  createProduct: { fields },
  updateProduct: { fields },
  adjustStock: {
    note: () => "Enter the change, not the new total.",
    fields: { delta: { label: "Change in stock" } },
  },
};
