import assert from "node:assert/strict";
import { test } from "node:test";
import { createClient } from "../client/index.ts";
import { newBuyerKey } from "./support/buyer.ts";
import { startDevServer } from "./support/dev-server.ts";

const ORDERS = 2000;
const CALLERS = 16;
const STOCK = 5000;

/** A product, and a buyer whom the rate limit does not slow. */
async function openShop({ url, keys }) {
  const admin = createClient({ baseUrl: url, apiKey: keys.admin });
  const mug = { sku: "CRASH", name: "Mug", price: 500, stock: STOCK };
  const { data: product } = await admin.call("POST /products", mug);
  const apiKey = await newBuyerKey({ url, keys }, { limit: 1_000_000, window_seconds: 1 });
  return { product, apiKey };
}

test("a server killed in the middle of 2,000 orders ends with exactly 2,000", async (t) => {
  let server = await startDevServer();
  t.after(() => server.stop());
  const { url, state } = server;
  const { product, apiKey } = await openShop(server);

  let crash;
  const crashed = server;
  async function crashAndRestart() {
    await server.kill();
    server = await startDevServer({ state, port: Number(new URL(url).port) });
  }

  // The crash also takes the answer to the 1,000th order, so at least one commit goes unheard.
  let [sent, created] = [0, 0];
  async function fetchUntilCrash(...request) {
    sent++;
    const response = await fetch(...request);
    if (response.status !== 201 || ++created !== ORDERS / 2) return response;
    crash = crashAndRestart();
    throw new Error("The answer was lost in the crash");
  }
  const patience = { maxTries: 50, callTimeoutMs: 200_000 };
  const client = createClient({ baseUrl: url, apiKey, fetch: fetchUntilCrash, ...patience });

  // The orders are all equal, with no `reference`: only the idempotency key tells them apart.
  const answers = [];
  let started = 0;
  async function buy() {
    while (started++ < ORDERS) {
      const order = { product_id: product.id, quantity: 1 };
      answers.push(await client.call("POST /orders", order, { signal: t.signal }));
    }
  }
  await Promise.all(Array.from({ length: CALLERS }, buy));
  await crash;

  const [retries, replays] = [sent - ORDERS, answers.filter(({ meta }) => meta.replayed).length];
  t.diagnostic(`${retries} retries, ${replays} orders committed but unheard`);

  const all = (route) => Array.fromAsync(client.list(route, { limit: 100 }));
  const told = answers.map(({ data }) => data.id).sort();
  assert.equal(new Set(told).size, ORDERS);
  assert.deepEqual((await all("GET /orders")).map(({ id }) => id).sort(), told);
  assert.deepEqual(
    (await all("GET /events")).map(({ type, order }) => `${type} ${order.id}`).sort(),
    told.map((id) => `order.created ${id}`),
  );
  const { data: afterwards } = await client.call("GET /products/{id}", { id: product.id });
  assert.equal(afterwards.stock, STOCK - ORDERS);
  assert.ok(retries >= CALLERS && replays > 0, "The crash missed the orders");
  for (const { output } of [crashed, server]) assert.match(output, /"group_size":\d/);
});
