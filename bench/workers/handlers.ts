// One small write, declared three ways. usual-stack.ts has the same as POST /with-read.
import { eq } from "drizzle-orm";
import * as z from "zod";
import {
  db,
  defineApi,
  defineResource,
  defineWrite,
  fields,
  integer,
  mustExist,
  notFound,
  selectJson,
  uuid,
} from "#core";
import { products } from "../../src/resources/products/tables.ts";
import { createWorker } from "../../src/worker.ts";

export { Limiter } from "../../src/core/access/limiter.ts";

const productNotFound = notFound("product", "listProducts");

const reprice = {
  scope: "orders:write",
  summary: "Reprice a product",
  description: "Call this to change a price.",
  input: fields({ product_id: uuid("The product"), price: integer("Cents", { min: 0, max: 1e6 }) }),
  output: z.object({ price: z.int() }),
  problems: [productNotFound],
};

const withPlan = defineWrite({
  ...reprice,
  id: "withPlan",
  route: "POST /with-plan",
  values: (input) => input,
  plan(v) {
    const isThis = eq(products.id, v.product_id);
    return {
      guards: [mustExist(products, isThis, productNotFound)],
      writes: [db.update(products).set({ price: v.price }).where(isThis)],
      result: selectJson({ price: products.price }).from(products).where(isThis),
    };
  },
});

const withoutRead = defineWrite({
  ...reprice,
  id: "withoutRead",
  route: "POST /without-read",
  handler({ input: { product_id, price } }) {
    const isThis = eq(products.id, product_id);
    return {
      guards: [mustExist(products, isThis, productNotFound)],
      writes: [db.update(products).set({ price }).where(isThis)],
      data: { price },
    };
  },
});

const withRead = defineWrite({
  ...reprice,
  id: "withRead",
  route: "POST /with-read",
  async handler({ input: { product_id, price }, read }) {
    const isThis = eq(products.id, product_id);
    const [product] = await read(db.select({ price: products.price }).from(products).where(isThis));
    if (!product) throw productNotFound;
    return { writes: [db.update(products).set({ price }).where(isThis)], data: { price } };
  },
});

const repricing = defineResource({
  scopes: { "orders:write": "Reprice" },
  operations: [withPlan, withoutRead, withRead],
});

export default createWorker(
  defineApi({
    name: "handlers",
    title: "Handlers",
    version: "1.0.0",
    summary: "One write, three ways.",
    walkthrough: [],
    resources: [repricing],
  }),
);
