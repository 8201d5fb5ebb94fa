// test/input has the rules. These show that the shop's own fields are declared to follow them.
import { describe, expect, it } from "vitest";
import { fieldErrorsOf } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { TRANSPORTS } from "../support/transports.ts";
import { newProduct, order } from "./shop.ts";

describe.each(TRANSPORTS)("over %s", (_, call) => {
  const oneOf = ({ id }) => ({ product_id: id, quantity: 1 });

  it.each([
    ["createProduct", "price", () => ({ sku: crypto.randomUUID(), name: "Mug", stock: 1 })],
    ["updateProduct", "price", ({ id }) => ({ id })],
    ["createOrder", "max_total", oneOf],
    ["quoteOrder", "max_total", oneOf],
  ])("%s refuses major units in %s", async (name, field, inputFor) => {
    const answer = await call(name, { ...inputFor(await newProduct()), [field]: "20.00" });
    expect(fieldErrorsOf(answer)).toEqual({ [field]: "invalid_type" });
  });

  it("takes a blank for no filter", async () => {
    const buyer = await newKey();
    const placed = (await order(buyer, await newProduct())).data;
    const filters = { status: "", reference: " ", account_id: "" };
    expect((await call("listOrders", filters, { key: buyer.key })).data).toEqual([placed]);
    expect((await call("listProducts", { q: " ", sku: "", limit: 1 })).data).toHaveLength(1);
  });

  it("takes a blank product beside `items`, and checks the customer's formats", async () => {
    const input = { product_id: "", items: [oneOf(await newProduct())] };
    const orderFor = (customer) => call("createOrder", { ...input, customer });
    expect((await orderFor({ country: "uk", email: " " })).data.customer).toEqual({
      country: "GB",
    });
    expect(fieldErrorsOf(await orderFor({ country: "XX", email: "a@example" }))).toEqual({
      "customer.country": "invalid_value",
      "customer.email": "invalid_format",
    });
  });

  it("empties a description only through `clear`", async () => {
    const { id } = await newProduct({ description: "Holds 350 ml." });
    const update = async (input) => (await call("updateProduct", { id, price: 1, ...input })).data;
    expect(await update({ name: "", description: null })).toMatchObject({
      name: "Mug",
      description: "Holds 350 ml.",
    });
    expect((await update({ description: "", clear: ["description"] })).description).toBeNull();
  });
});
