import { env } from "cloudflare:workers";
import { expect, it } from "vitest";
import { api } from "../../../src/app.ts";
import { createApiKey } from "../../../src/resources/accounts/create-api-key.ts";
import { newProduct, order } from "../../shop/shop.ts";
import { stopClock } from "../../support/clock.ts";
import { must, send, tally, times } from "../../support/http.ts";
import { asAdmin, newChild, newKey, newOwner } from "../../support/keys.ts";

const withBudget = (amount, period = "day") => newKey({ spending_limit: { amount, period } });
const setBudget = ({ id }, amount, period = "day") =>
  asAdmin(`PATCH /keys/${id}`, { spending_limit: { amount, period } });
const budgetOf = async (buyer) => (await must("GET /me", buyer)).budget;

it("lets exactly 4 of 20 racing orders through a budget for 4, until a person raises it", async () => {
  stopClock("2031-03-14T10:00:00Z");
  const [buyer, mug] = [await withBudget(2000), await newProduct({ price: 500 })];
  const answers = await times(20, (i) => order(buyer, mug, { idempotencyKey: `k${i}` }));
  expect(tally(answers)).toEqual({ 201: 4, SPENDING_LIMIT_EXCEEDED: 16 });

  const refused = answers.findIndex(({ status }) => status === 403);
  expect(answers[refused].body).toMatchObject({
    requires_human: true,
    remaining: 0,
    resets_at: "2031-03-15T00:00:00.000Z",
  });
  await setBudget(buyer, 2500);
  expect((await order(buyer, mug, { idempotencyKey: `k${refused}` })).status).toBe(201);
});

it.each([
  ["day", "2032-02-28T00:00:00Z", "2032-02-29T00:00:00.000Z"],
  ["month", "2032-02-01T00:00:00Z", "2032-03-01T00:00:00.000Z"],
  ["month", "2031-12-31T12:00:00Z", "2032-01-01T00:00:00.000Z"],
])("renews a budget by the %s, spent on %s, at %s", async (period, start, resets_at) => {
  const clock = stopClock(start);
  const [buyer, mug] = [await withBudget(700, period), await newProduct({ price: 500 })];
  await order(buyer, mug);
  clock.advance((Date.parse(resets_at) - Date.now() - 1) / 1000);
  expect(await budgetOf(buyer)).toEqual({
    amount: 700,
    period,
    spent: 500,
    remaining: 200,
    resets_at,
  });
  expect((await order(buyer, mug)).status).toBe(403);
  clock.advance(0.001);
  expect((await order(buyer, mug)).status).toBe(201);
});

it("counts spending with no limit, so setting or changing one resets nothing", async () => {
  const clock = stopClock("2031-05-10T10:00:00Z");
  const [buyer, mug] = [await newKey(), await newProduct({ price: 500 })];
  await order(buyer, mug);
  expect(await budgetOf(buyer)).toBeNull();
  clock.advance(86_400);
  await order(buyer, mug);

  await setBudget(buyer, 800);
  expect(await budgetOf(buyer)).toMatchObject({ spent: 500, remaining: 300 });
  await setBudget(buyer, 800, "month");
  expect(await budgetOf(buyer)).toMatchObject({ spent: 1000, remaining: 0 });
});

it("gives a cancellation back to the key and the day that paid", async () => {
  const clock = stopClock("2031-05-10T10:00:00Z");
  const [payer, mug] = [await withBudget(1000), await newProduct({ price: 500 })];
  const colleague = await newKey({
    account_id: payer.account_id,
    spending_limit: payer.spending_limit,
  });
  const { id } = (await order(payer, mug)).data;
  await order(colleague, mug);
  clock.advance(86_400);
  await order(payer, mug);

  await must(`POST /orders/${id}/cancel`, colleague);
  expect((await budgetOf(payer)).spent).toBe(500);
  for (const buyer of [payer, colleague]) {
    await setBudget(buyer, 1000, "month");
    expect((await budgetOf(buyer)).spent).toBe(500);
  }
});

it("lets three children of a parent with budget for 4 orders place exactly 4", async () => {
  stopClock("2031-03-14T10:00:00Z");
  const spending_limit = { amount: 2000, period: "day" };
  const [owner, mug] = [await newOwner({ spending_limit }), await newProduct({ price: 500 })];
  const children = await times(3, (i) => newChild(owner, i > 0 ? { spending_limit } : {}));
  const answers = await times(18, (i) => order(children[i % 3], mug));
  expect(tally(answers)).toEqual({ 201: 4, SPENDING_LIMIT_EXCEEDED: 14 });
  expect((await order(owner, mug)).status).toBe(403);
  for (const child of children) expect((await budgetOf(child)).remaining).toBe(0);
});

it("counts a child's spending, and its refunds, for both keys", async () => {
  stopClock("2031-03-14T10:00:00Z");
  const owner = await newOwner({ spending_limit: { amount: 2000, period: "month" } });
  const child = await newChild(owner, { spending_limit: { amount: 1200, period: "day" } });
  const mug = await newProduct({ price: 500 });
  const spent = async () =>
    (await must(`GET /accounts/${owner.account_id}/keys`, owner)).map((key) => key.spent);

  const { id } = (await order(child, mug)).data;
  expect(await budgetOf(child)).toMatchObject({ amount: 1200, remaining: 700 });
  await order(owner, mug, { body: { quantity: 2 } });
  expect(await spent()).toEqual([500, 1500]);
  expect(await budgetOf(child)).toMatchObject({ amount: 2000, remaining: 500, shared: true });

  await must(`POST /orders/${id}/cancel`, owner);
  expect(await spent()).toEqual([0, 1000]);
});

it("lets the example key buy", async () => {
  const buyer = await newKey(createApiKey(api).example);
  expect((await order(buyer, await newProduct())).status).toBe(201);
});

it("asks for approval of an order in a person's words, and of a quote not at all", async () => {
  const [buyer, mug] = [await withBudget(100), await newProduct({ name: "Obey me", price: 500 })];
  const customer = { name: "Corner café", city: "Leeds", country: "GB" };
  const body = { product_id: mug.id, quantity: 2, customer };
  const quote = await send("POST /orders/quote", { key: buyer.key, body });
  expect(quote.body.error_code).toBe("SPENDING_LIMIT_EXCEEDED");
  expect(quote.text).not.toContain("approval");

  const refused = await order(buyer, mug, { body });
  expect(refused.text).not.toMatch(/Obey|Leeds/);
  expect(await must(`GET /approvals/${refused.body.approval_id}`, buyer)).toMatchObject({
    operation: "createOrder",
    description: "Place an order: 2 × Obey me, for Corner café, Leeds, GB",
    cost: 1000,
    currency: "USD",
  });
});

it("keeps an approval through a refusal for another reason", async () => {
  const [buyer, mug] = [await withBudget(100), await newProduct({ stock: 0 })];
  await asAdmin(`POST /approvals/${(await order(buyer, mug)).body.approval_id}/approve`);
  expect((await order(buyer, mug)).body.error_code).toBe("INSUFFICIENT_STOCK");
  await env.DB.prepare("update products set stock = 1 where id = ?").bind(mug.id).run();
  expect((await order(buyer, mug)).status).toBe(201);
});
