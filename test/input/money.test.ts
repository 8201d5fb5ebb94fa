import { describe, expect, it } from "vitest";
import { deployment, fieldErrorsOf, must, send } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { rpc } from "../support/mcp.ts";
import { newProduct, ordersOf } from "../support/shop.ts";
import { TRANSPORTS } from "../support/transports.ts";

const number = JSON.rawJSON;
const MAJOR_UNITS = [
  ...["20.00", " 20.00 ", "19.99", "20,00", "$20", "2.000", "2,000"],
  ...["25.00", "25.50", "25.5", "25.000", "0.00", "2500.0000000000000001"].map(number),
];
const MINOR_UNITS = [2500, "2500", " 2500 ", "2500.0", number("2500.0"), number("2.5E3")];

describe.each(TRANSPORTS)("money over %s", (_, call) => {
  const product = (price) => ({ sku: crypto.randomUUID(), name: "Mug", stock: 1, price });
  const budget = (amount) => ({ spending_limit: { amount, period: "day" } });
  const order = async (max_total) => ({
    product_id: (await newProduct()).id,
    quantity: 1,
    max_total,
  });

  it.each([
    ["createProduct", "price", product],
    ["updateProduct", "price", async (price) => ({ id: (await newProduct()).id, price })],
    ["createOrder", "max_total", order],
    ["quoteOrder", "max_total", order],
    [
      "createApiKey",
      "spending_limit.amount",
      async (amount) => ({
        id: (await newKey()).account_id,
        name: "Agent",
        scopes: ["orders:read"],
        ...budget(amount),
      }),
    ],
    [
      "updateApiKey",
      "spending_limit.amount",
      async (amount) => ({
        id: (await newKey()).id,
        spending_limit: JSON.stringify(budget(amount).spending_limit),
      }),
    ],
  ])("%s refuses major units in %s", async (name, field, inputWith) => {
    for (const amount of MAJOR_UNITS) {
      const answer = await call(name, await inputWith(amount));
      expect(fieldErrorsOf(answer), JSON.stringify(amount)).toEqual({ [field]: "invalid_type" });
      expect(answer.body).toMatchObject({
        status: 422,
        detail: expect.stringContaining("minor units"),
      });
    }
  });

  it("takes a whole number however a client prints it", async () => {
    for (const price of MINOR_UNITS) {
      expect((await call("createProduct", product(price))).data.price).toBe(2500);
    }
  });

  it("still takes 2.00 for a count", async () => {
    const input = { product_id: (await newProduct()).id, quantity: number("2.00") };
    expect((await call("createOrder", input)).data.total).toBe(1000);
  });

  it("never takes a blank or a stand-in for no ceiling", async () => {
    const buyer = await newKey();
    for (const blank of ["", " ", "NaN", "null", [], {}, false]) {
      const answer = await call("createOrder", await order(blank), { key: buyer.key });
      expect(fieldErrorsOf(answer)).toEqual({ max_total: "invalid_type" });
    }
    expect(await ordersOf(buyer)).toBe(0);
  });
});

it.each([
  ["USD", 2, "1999 is 19.99 USD"],
  ["KWD", 3, "1999 is 1.999 KWD"],
  ["JPY", 0, "1999 is 1999 JPY"],
  ["HUF", 2, "1999 is 19.99 HUF"],
  ["IQD", 3, "1999 is 1.999 IQD"],
])("gives the minor unit of %s wherever an agent looks", async (CURRENCY, digits, example) => {
  const [{ key }, via] = [await newKey(), deployment({ CURRENCY })];
  expect((await must("GET /me", { key, via })).minor_unit).toEqual({ digits, example });
  for (const { text } of [
    await send("GET /openapi.json", { via }),
    await send("GET /llms.txt", { via }),
    await rpc("server/discover", {}, { key, via }),
  ]) {
    expect(new Set(text.match(/1999 is [\d.]+ [A-Z]{3}/g))).toEqual(new Set([example]));
  }
});
