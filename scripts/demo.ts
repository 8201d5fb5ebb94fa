// All that `npm run dev` knows about the shop. No other script needs a change when the shop goes.
import type { DrizzleD1Database } from "drizzle-orm/d1";
import type { Env } from "#core";
import { api } from "../src/app.ts";
import { currencyOf, settings } from "../src/resources/accounts/settings.ts";
import { exampleOrder } from "../src/resources/orders/order-request.ts";
import { foldForSearch, foldSku } from "../src/resources/products/search.ts";
import { products } from "../src/resources/products/tables.ts";

export const AGENT_SCOPES = api.agentScopes;

const PRODUCTS = [
  // With this id, the example in /docs works as it stands.
  { id: exampleOrder.product_id, sku: "DEMO-MUG", name: "Enamel mug", price: 1999, stock: 1000 },
  { sku: "DEMO-NOTEBOOK", name: "Dotted notebook", price: 1250, stock: 200 },
  { sku: "DEMO-LAMP", name: "Brass desk lamp", price: 8900, stock: 3 },
  { sku: "DEMO-KETTLE", name: "Pour-over kettle", price: 5400, stock: 0 },
];

/** Runs at every start, so it leaves alone the rows that are already there. */
export async function seedDemo(db: DrizzleD1Database, env: Env): Promise<void> {
  // The server says what is wrong with it.
  if (settings.errorsIn(env).length > 0) return;
  const now = new Date().toISOString();
  const rows = PRODUCTS.map((product) => ({
    id: crypto.randomUUID(),
    ...product,
    foldedSku: foldSku(product.sku),
    searchName: foldForSearch(product.name),
    currency: currencyOf(env),
    createdAt: now,
    updatedAt: now,
  }));
  await db.insert(products).values(rows).onConflictDoNothing();
}

export const firstRequest = (url: string, agentKey: string): string =>
  `Place an order. Send it again, and you get the same order back:

curl ${url}/orders \\
  -H "Authorization: Bearer ${agentKey}" \\
  -H "Idempotency-Key: my-first-order" \\
  -H "Content-Type: application/json" \\
  -d '${JSON.stringify(exampleOrder)}'`;
