import { describe, expect, it } from "vitest";
import { newProduct, stockOf } from "../../shop/shop.ts";
import { fieldErrorsOf, must, send, tally, times } from "../../support/http.ts";
import { asAdmin, newKey, tryAsAdmin } from "../../support/keys.ts";

it("has one product for a SKU, in any letter case", async () => {
  const mug = await newProduct({ sku: `mug-${crypto.randomUUID()}` });
  const sku = ` ${mug.sku.toUpperCase()}`;
  const { body } = await tryAsAdmin("POST /products", { sku, name: "B", price: 1, stock: 1 });
  expect(body).toMatchObject({ error_code: "DUPLICATE_SKU", existing_id: mug.id });
  expect(await asAdmin(`GET /products?sku=${sku}`)).toEqual([mug]);
});

it.each([
  ["GET /products/{id}"],
  ["PATCH /products/{id}", { price: 1 }],
  ["POST /products/{id}/stock-adjustments", { delta: 1 }],
])("answers %s with 404 for an unknown product", async (route, body) => {
  expect((await tryAsAdmin(route.replace("{id}", crypto.randomUUID()), body)).status).toBe(404);
});

it("lists a withdrawn product only for products:write", async () => {
  const [buyer, mug] = [await newKey(), await newProduct()];
  await asAdmin(`PATCH /products/${mug.id}`, { active: false });
  expect(await must(`GET /products?sku=${mug.sku}`, buyer)).toEqual([]);
  expect(await asAdmin(`GET /products?sku=${mug.sku}`)).toMatchObject([{ active: false }]);
  expect((await send(`GET /products?cursor=${mug.id}`, buyer)).status).toBe(200);
});

describe("updateProduct", () => {
  it("leaves alone what is null or left out, and empties only what `clear` names", async () => {
    const mug = await newProduct({ description: "Blue" });
    const update = (body) => tryAsAdmin(`PATCH /products/${mug.id}`, body);
    const kept = { ...mug, updated_at: expect.any(String) };

    expect((await update({ name: null, description: null, clear: null })).data).toEqual(kept);
    expect((await update({ price: 0 })).data).toEqual({ ...kept, price: 0 });
    expect((await update({ clear: ["Description"] })).data.description).toBeNull();
    expect(fieldErrorsOf(await update({ description: "Red", clear: ["description"] }))).toEqual({
      "clear[0]": "conflict",
    });
    expect(fieldErrorsOf(await update({ clear: ["name"], stock: 3 }))).toEqual({
      "clear[0]": "invalid_value",
      stock: "unknown_field",
    });
  });
});

describe("adjustStock", () => {
  const adjust = ({ id }, delta) => tryAsAdmin(`POST /products/${id}/stock-adjustments`, { delta });

  it("never goes below zero, in a race too", async () => {
    const mug = await newProduct({ stock: 7 });
    const answers = await times(5, () => adjust(mug, -2));
    expect(tally(answers)).toEqual({ 200: 3, INSUFFICIENT_STOCK: 2 });
    expect(answers.find(({ status }) => status === 422).body.errors[0].example).toBe(-1);
    expect(await stockOf(mug)).toBe(1);
  });

  it("never goes above a billion", async () => {
    const mug = await newProduct({ stock: 999_999_999 });
    expect(fieldErrorsOf(await adjust(mug, 2))).toEqual({ delta: "too_large" });
    expect((await adjust(mug, 1)).data.stock).toBe(1_000_000_000);
  });
});

describe("name search", () => {
  async function finds(name, q) {
    const tag = crypto.randomUUID();
    const { id } = await newProduct();
    await asAdmin(`PATCH /products/${id}`, { name: `${name} ${tag}` });
    return (await asAdmin(`GET /products?q=${encodeURIComponent(`${q} ${tag}`)}`)).length === 1;
  }

  it.each([
    ["Blue enamel mug", "MUG  blue"],
    ["İnce belli çay bardağı", "ince BARDAĞI"],
    ["IŞIK", "ışık"],
    ["Straße", "STRASSE"],
    ["ΚΑΦΕΣ", "καφές"],
    ["Чайник", "ЧАЙНИК"],
    ["緑茶カップ", "カップ\u3000緑茶"],
    ["Caf\u00e9", "cafe\u0301"],
    ["100% cotton", "100%"],
    ["ж".repeat(60), "Ж".repeat(60)],
  ])("finds %s by %s", async (name, q) => {
    expect(await finds(name, q)).toBe(true);
  });

  it.each(["red mug", "%", "m_g", "' or 1=1 --"])("does not find a blue mug by %s", async (q) => {
    expect(await finds("Blue mug", q)).toBe(false);
  });
});
