import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createClient } from "../client/index.ts";
import { SECRETS, StripeMock } from "../test/resources/payments/stripe-mock.ts";
import { launchBrowser } from "./support/browser.ts";
import { startDevServer } from "./support/dev-server.ts";

test("a person pays on a phone, comes back to a page that says so, and is refunded", async (t) => {
  const stripe = new StripeMock();
  const STRIPE_API_URL = await stripe.start();
  t.after(() => stripe.stop());
  const server = await startDevServer({ vars: { ...SECRETS, STRIPE_API_URL } });
  t.after(() => server.stop());

  const api = createClient({ baseUrl: server.url, apiKey: server.keys.admin });
  async function place(...products) {
    const items = [];
    for (const product of products) {
      const body = { sku: crypto.randomUUID(), stock: 10, ...product };
      items.push({ product_id: (await api.call("POST /products", body)).data.id, quantity: 2 });
    }
    return (await api.call("POST /orders", { items })).data;
  }
  const order = await place(
    { name: "Enamel mug", price: 1250 },
    { name: "Espressomaschinenreinigungstablettenvorratspackung, 120 tablets", price: 189_900 },
  );

  const browser = await launchBrowser(t);
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));

  /** Set SCREENSHOTS to a folder to see what the test saw. */
  async function sees(heading, name) {
    assert.equal(await page.locator("h1").innerText(), heading);
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `pay-${name}.png`) });
    }
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  }

  await page.goto(order.payment.url);
  await sees("Pay for your order", "due");
  await page.getByRole("button", { name: "Pay $3,823.00" }).click();
  await page.getByRole("button", { name: "Pay on the mock" }).click();
  await sees("Paid", "paid");
  assert.deepEqual(stripe.state().referrers, [""]);
  assert.deepEqual(errors, []);

  const { body, headers } = await stripe.sign(stripe.state().events[0]);
  const callback = await fetch(`${server.url}/hooks/stripe`, { method: "POST", body, headers });
  assert.equal(callback.status, 200);

  const { id } = order;
  const statusOf = async () => (await api.call("GET /orders/{id}", { id })).data.payment.status;
  await api.call("POST /orders/{id}/cancel", { id });
  for (let tries = 0; tries < 30 && (await statusOf()) !== "refunded"; tries++)
    await setTimeout(500);
  await page.reload();
  await sees("Refunded", "refunded");

  await page.goto((await place({ name: "Sticker", price: 10 })).payment.url);
  await page.getByRole("button", { name: "Pay $0.20" }).click();
  await page.getByText("too small").waitFor();
  await sees("Pay for your order", "too-small");
});
