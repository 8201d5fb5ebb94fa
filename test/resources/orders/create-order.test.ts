import { describe, expect, it } from "vitest";
import { newProduct, order, ordersOf, stockOf } from "../../shop/shop.ts";
import { stopClock } from "../../support/clock.ts";
import { callsDuring } from "../../support/faults.ts";
import { deployment, fieldErrorsOf, must, send, tally, times } from "../../support/http.ts";
import { adminKey, asAdmin, newKey } from "../../support/keys.ts";

const line = ({ id }, quantity = 1) => ({ product_id: id, quantity });
const place = ({ key }, body) => send("POST /orders", { key, body });

it("places an order with the key in the body, and then replays it", async () => {
  const [{ key, account_id }, mug] = [await newKey(), await newProduct({ price: 1999, stock: 5 })];
  const body = { product_id: mug.id, quantity: 2, idempotency_key: crypto.randomUUID() };

  const first = await send("POST /orders", { key, body, idempotencyKey: null });
  expect(first.status).toBe(201);
  expect(first.data).toEqual({
    id: expect.stringMatching(/^ord_/),
    account_id,
    status: "pending",
    product_id: mug.id,
    quantity: 2,
    items: [{ product_id: mug.id, sku: mug.sku, name: "Mug", quantity: 2, unit_price: 1999 }],
    total: 3998,
    currency: "USD",
    payment: null,
    customer: null,
    reference: null,
    tracking_number: null,
    created_at: first.data.updated_at,
    updated_at: expect.any(String),
  });

  const again = await send("POST /orders", { key, body, idempotencyKey: null });
  expect([again.status, again.data]).toEqual([201, first.data]);
  expect(again.headers.get("Idempotency-Replayed")).toBe("true");
  expect(await stockOf(mug)).toBe(3);
});

it("costs one call to a Durable Object and one to D1", async () => {
  const [buyer, mug] = [await newKey(), await newProduct()];
  await order(buyer, mug);
  const calls = await callsDuring(() =>
    order(buyer, mug, { body: { reference: "A", max_total: 500 } }),
  );
  expect(calls.map(({ target }) => target)).toEqual(["object", "d1"]);
  expect(await ordersOf(buyer)).toBe(2);
});

describe("races", () => {
  it("make one order of 50 simultaneous duplicates, with 50 equal answers", async () => {
    const [buyer, mug] = [await newKey(), await newProduct({ stock: 1 })];
    const answers = await times(50, () => order(buyer, mug, { idempotencyKey: "k" }));
    expect(tally(answers)).toEqual({ 201: 50 });
    expect(new Set(answers.map(({ data }) => JSON.stringify(data))).size).toBe(1);
    expect(answers.filter(({ body }) => body.meta.replayed)).toHaveLength(49);
    expect([await ordersOf(buyer), await stockOf(mug)]).toEqual([1, 0]);
  });

  it("sell 7 units to 7 of 40 buyers", async () => {
    const [buyers, mug] = [await times(40, () => newKey()), await newProduct({ stock: 7 })];
    const answers = await Promise.all(buyers.map((buyer) => order(buyer, mug)));
    expect(tally(answers)).toEqual({ 201: 7, INSUFFICIENT_STOCK: 33 });
    expect(await stockOf(mug)).toBe(0);
  });
});

it("replays the first answer after the order, its price and its product have changed", async () => {
  const [buyer, mug] = [await newKey(), await newProduct({ stock: 1 })];
  const retry = () =>
    order(buyer, mug, { idempotencyKey: "k", body: { reference: "R", max_total: 500 } });
  const first = await retry();
  await asAdmin(`POST /orders/${first.data.id}/confirm`);
  await asAdmin(`PATCH /products/${mug.id}`, { name: "Cup", price: 900, active: false });

  expect((await retry()).data).toEqual(first.data);
  expect(await must(`GET /orders/${first.data.id}`, buyer)).toMatchObject({
    status: "confirmed",
    items: first.data.items,
  });
});

describe("several items", () => {
  it("are all or nothing, and the short ones are named by their index", async () => {
    const buyer = await newKey();
    const products = await times(50, (i) =>
      newProduct({ price: i, stock: { 7: 1, 42: 0 }[i] ?? 2 }),
    );
    const items = products.map((product) => line(product, 2));

    const refused = await place(buyer, { items });
    expect(refused.body.errors).toMatchObject([
      { field: "items[7].quantity", code: "insufficient_stock", example: 1 },
      { field: "items[42].quantity", message: "It is out of stock." },
    ]);
    expect([await ordersOf(buyer), await stockOf(products[0])]).toEqual([0, 2]);

    for (const i of [7, 42])
      await asAdmin(`POST /products/${products[i].id}/stock-adjustments`, { delta: 2 });
    const { data } = await place(buyer, { items });
    expect(data).toMatchObject({ product_id: null, quantity: 100, total: 2450, items });
    expect(await stockOf(products[49])).toBe(0);
  });

  it("add up when a product is repeated, in any letter case", async () => {
    const [buyer, mug, pot] = [
      await newKey(),
      await newProduct({ stock: 5 }),
      await newProduct({ stock: 0 }),
    ];
    const shouted = { id: ` ${mug.id.toUpperCase()} ` };

    const short = await place(buyer, { items: [line(mug, 3), line(shouted, 3), line(pot)] });
    expect(Object.keys(fieldErrorsOf(short))).toEqual(["items[0].quantity", "items[2].quantity"]);
    expect(short.body.detail).toContain("is 6, over all of this product's lines, but only 5");

    const tooMany = await place(buyer, { items: [line(pot), line(mug, 60), line(shouted, 41), 7] });
    expect(fieldErrorsOf(tooMany)).toEqual({
      "items[1].quantity": "too_large",
      "items[3]": "invalid_type",
    });

    const { data } = await place(buyer, { items: [line(mug, 2), line(shouted, 3)] });
    expect(data).toMatchObject({ product_id: mug.id, items: [line(mug, 5)] });
  });
});

describe("validation", () => {
  const mug = { id: crypto.randomUUID() };

  it("returns three bad fields in one answer, the conditional postal code among them", async () => {
    const body = { product_id: "mug", quantity: 2.5, customer: { country: "us" } };
    expect(fieldErrorsOf(await place(await newKey(), body))).toEqual({
      product_id: "invalid_format",
      quantity: "invalid_type",
      "customer.postal_code": "required_conditional",
    });
  });

  it.each([
    [{}, { product_id: "required", quantity: "required" }],
    [line(mug, 0), { quantity: "too_small" }],
    [line(mug, 101), { quantity: "too_large" }],
    [{ items: [] }, { product_id: "required", quantity: "required" }],
    [{ items: Array.from({ length: 51 }, () => line(mug)) }, { items: "too_large" }],
    [{ items: [line(mug)], quantity: 1 }, { quantity: "conflict" }],
    [{ ...line(mug), customer: { country: "USA" } }, { "customer.country": "invalid_format" }],
    [
      { ...line(mug), customer: { country: "US", postal_code: "9410" } },
      { "customer.postal_code": "invalid_format" },
    ],
    [
      { ...line(mug), customer: { country: "US", postal_code: 94107 } },
      { "customer.postal_code": "invalid_type" },
    ],
    [{ ...line(mug), customer: { country: "TR", zip: "1" } }, { "customer.zip": "unknown_field" }],
  ])("refuses bad order %#", async (body, errors) => {
    expect(fieldErrorsOf(await place(await newKey(), body))).toEqual(errors);
  });

  it.each([
    { country: "US", postal_code: "94107" },
    { country: "US", postal_code: "941071234" },
    { country: "US", postal_code: "94107-1234" },
    { country: "TR", name: "Müşteri", email: "müşteri@örnek.example", address: "1\r\n2" },
  ])("takes the customer %j as it is", async (customer) => {
    const { data } = await order(await newKey(), await newProduct(), { body: { customer } });
    expect(data.customer).toEqual(customer);
  });
});

describe.each(["POST /orders", "POST /orders/quote"])("the rules of %s", (route) => {
  it("are all reported, under the code that comes first", async () => {
    const buyer = await newKey({ spending_limit: { amount: 1000, period: "day" } });
    const [mug, withdrawn] = [await newProduct({ stock: 2 }), await newProduct()];
    await asAdmin(`PATCH /products/${withdrawn.id}`, { active: false });
    const existing = await order(buyer, mug, { body: { reference: "R" } });
    const check = (body) => send(route, { key: buyer.key, body });

    const items = [line(mug, 2), line(withdrawn), line({ id: crypto.randomUUID() })];
    const all = await check({ items, reference: "R", max_total: 1 });
    expect(all.body).toMatchObject({
      error_code: "DUPLICATE_REFERENCE",
      existing_id: existing.data.id,
    });
    expect(fieldErrorsOf(all)).toEqual({
      reference: "duplicate",
      items: "over_budget",
      "items[1].product_id": "inactive",
      "items[2].product_id": "not_found",
      "items[0].quantity": "insufficient_stock",
      max_total: "max_total_exceeded",
    });

    const codeOf = async (body) => (await check({ ...body, max_total: 1 })).body.error_code;
    expect(await codeOf({ items })).toBe("SPENDING_LIMIT_EXCEEDED");
    await asAdmin(`PATCH /keys/${buyer.id}`, { clear: ["spending_limit"] });
    expect(await codeOf({ items })).toBe("PRODUCT_UNAVAILABLE");
    expect(await codeOf(line(mug, 2))).toBe("INSUFFICIENT_STOCK");
    expect(await codeOf(line(mug, 1))).toBe("MAX_TOTAL_EXCEEDED");
    expect([await ordersOf(buyer), await stockOf(mug)]).toEqual([1, 1]);
  });
});

it("quotes what it would then charge", async () => {
  const [buyer, mug, pot] = [await newKey(), await newProduct(), await newProduct({ price: 7 })];
  const body = { items: [line(pot, 3), line(mug)], max_total: 521 };
  const quote = await must("POST /orders/quote", { key: buyer.key, body, idempotencyKey: null });
  expect(quote.total).toBe(521);
  expect((await place(buyer, body)).data).toMatchObject(quote);
});

it("catches a retry under a fresh key by its reference, for good and in that account alone", async () => {
  const clock = stopClock();
  const [buyer, mug] = [await newKey(), await newProduct()];
  const body = { reference: "PO-7" };
  const answers = await times(8, () => order(buyer, mug, { body }));
  expect(tally(answers)).toEqual({ 201: 1, DUPLICATE_REFERENCE: 7 });

  const { id } = answers.find(({ data }) => data).data;
  await must(`POST /orders/${id}/cancel`, buyer);
  clock.advance(400 * 86_400);
  const colleague = await newKey({ account_id: buyer.account_id });
  expect((await order(colleague, mug, { body })).body).toMatchObject({
    existing_id: id,
    detail: expect.stringContaining("which is cancelled"),
  });
  expect((await order(await newKey(), mug, { body })).status).toBe(201);
});

it("does not sell at a price that was set in another currency", async () => {
  const [buyer, mug, via] = [await newKey(), await newProduct(), deployment({ CURRENCY: "JPY" })];
  expect(fieldErrorsOf(await order(buyer, mug, { via }))).toEqual({ product_id: "inactive" });
  await must(`PATCH /products/${mug.id}`, { key: await adminKey(), body: { price: 750 }, via });
  expect((await order(buyer, mug, { via })).data).toMatchObject({ total: 750, currency: "JPY" });
});

it("gives a field's bounds in `detail`, however long its description", async () => {
  const body = { reference: "x".repeat(101) };
  const answer = await order(await newKey(), await newProduct(), { body });
  expect(answer.body.detail).toMatch(/^'reference' is too long\. Text of 1 to 100 characters\./);
});
