// Models and forms fill the fields that they do not use with "", [] or {}.
import { describe, expect, it } from "vitest";
import { fieldErrorsOf } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { newProduct, order } from "../support/shop.ts";
import { TRANSPORTS } from "../support/transports.ts";

describe.each(TRANSPORTS)("an empty stand-in over %s", (_, call) => {
  it("is no filter", async () => {
    const [buyer, mug] = [await newKey(), await newProduct()];
    const placed = (await order(buyer, mug)).data;
    for (const blank of ["", " ", "\u200b"]) {
      const filters = { status: blank, reference: blank, account_id: blank, cursor: blank };
      expect((await call("listOrders", filters, { key: buyer.key })).data).toEqual([placed]);
      expect((await call("listEvents", { after: blank }, { key: buyer.key })).data).toHaveLength(1);
      expect((await call("listProducts", { q: blank, sku: blank, limit: 1 })).data).toHaveLength(1);
    }
  });

  it("is the same order as one that leaves the field out", async () => {
    const [{ key }, mug] = [await newKey(), await newProduct()];
    const clean = { product_id: mug.id, quantity: 1, idempotency_key: "k" };
    const { data } = await call("createOrder", clean, { key });
    for (const standIns of [
      { items: [] },
      { items: "" },
      { items: "[]" },
      { reference: "" },
      { customer: {} },
      { customer: "" },
      { customer: { name: "", email: null, country: "" } },
    ]) {
      const repeat = await call("createOrder", { ...clean, ...standIns }, { key });
      expect(repeat.body).toMatchObject({ data, meta: { replayed: true } });
    }
  });

  it("is left out beside `items`, and inside an object", async () => {
    const { data } = await call("createOrder", {
      product_id: "",
      items: [{ product_id: (await newProduct()).id, quantity: 1 }],
      customer: { country: "DE", phone: "", email: " ", postal_code: "" },
    });
    expect(data.customer).toEqual({ country: "DE" });
  });

  it("is refused for a number, a flag and a required field", async () => {
    const { id } = await newProduct();
    expect(fieldErrorsOf(await call("updateProduct", { id, price: "", active: "" }))).toEqual({
      price: "invalid_type",
      active: "invalid_type",
    });
    expect(fieldErrorsOf(await call("createAccount", { name: "\u200b" }))).toEqual({
      name: "too_small",
    });
    const input = { id: (await newKey()).id, spending_limit: { amount: "", period: "" } };
    expect(fieldErrorsOf(await call("updateApiKey", input))).toHaveProperty([
      "spending_limit.amount",
    ]);
  });

  it("empties no field: only `clear` does", async () => {
    const { id } = await newProduct({ description: "Holds 350 ml." });
    for (const blank of ["", " ", null]) {
      const input = { id, price: 1, name: blank, description: blank, clear: [] };
      const { data } = await call("updateProduct", input);
      expect(data).toMatchObject({ name: "Mug", description: "Holds 350 ml." });
    }
    const cleared = await call("updateProduct", { id, description: "", clear: ["description"] });
    expect(cleared.data.description).toBeNull();
  });

  it("lifts none of a key's limits", async () => {
    const { key: _secret, ...before } = await newKey({
      expires_at: "2999-01-01T00:00:00Z",
      spending_limit: { amount: 1, period: "day" },
    });
    const standIns = { expires_at: "", spending_limit: {}, rate_limit: "", scopes: [] };
    const { data } = await call("updateApiKey", { id: before.id, name: "New", ...standIns });
    expect(data).toMatchObject({ ...before, name: "New" });
  });
});
