import { and, eq, gt, lt, type SQL, sql } from "drizzle-orm";
import {
  db,
  defineWrite,
  fields,
  finding,
  fromFindings,
  guard,
  integer,
  type JsonQuery,
  type Problem,
  selectJson,
  validationFailed,
} from "#core";
import { INSUFFICIENT_STOCK, productNotFound } from "./problems.ts";
import { productExists, selectProduct } from "./queries.ts";
import { MAX_STOCK, Product, productId } from "./schemas.ts";
import { products } from "./tables.ts";

type Level = { stock: number };

function belowZero({ stock }: Level): Problem<"INSUFFICIENT_STOCK"> {
  const message = `'delta' removes more than the ${stock} in stock.`;
  return INSUFFICIENT_STOCK(
    fromFindings(
      [finding("delta", "insufficient_stock", message, -stock)],
      `Raise 'delta' to ${-stock} or more, and send again.`,
    ),
  );
}

function aboveMaximum({ stock }: Level): Problem<"VALIDATION_FAILED"> {
  const message = `'delta' would raise the stock from ${stock} to over ${MAX_STOCK}.`;
  return validationFailed([finding("delta", "too_large", message, Math.max(0, MAX_STOCK - stock))]);
}

export const adjustStock = defineWrite({
  id: "adjustStock",
  route: "POST /products/{id}/stock-adjustments",
  scope: "products:write",
  summary: "Add or remove stock",
  description:
    "Call this when goods arrive or are lost. It takes a change, not a total, so it cannot " +
    `overwrite an order placed meanwhile. Stock stays between 0 and ${MAX_STOCK}.`,
  input: fields({
    id: productId,
    delta: integer("Units to add, or to remove if negative", {
      min: -MAX_STOCK,
      max: MAX_STOCK,
      example: 25,
    }),
  }),
  example: { delta: 25 },
  output: Product,
  problems: [productNotFound, belowZero({ stock: 3 })],

  values: (input, { now }) => ({ ...input, now }),
  plan: (v) => {
    const isThis = eq(products.id, v.id);
    const stock = sql`${products.stock} + ${v.delta}`;
    const levelIf = (...conditions: SQL[]): JsonQuery<Level> =>
      selectJson({ stock: products.stock })
        .from(products)
        .where(and(isThis, ...conditions));
    return {
      guards: [
        productExists(v.id),
        guard(levelIf(lt(stock, 0)), belowZero),
        // A cancellation can lift stock past the maximum, and removing some must still work.
        guard(levelIf(gt(stock, MAX_STOCK), gt(v.delta, 0)), aboveMaximum),
      ],
      writes: [db.update(products).set({ stock, updatedAt: v.now }).where(isThis)],
      result: selectProduct(v.id),
    };
  },
});
