import { expect, it } from "vitest";
import { personWith } from "../../console/person.ts";
import { newAdmin } from "../../support/calls.ts";
import { asAdmin } from "../../support/keys.ts";

async function shelved() {
  const sku = crypto.randomUUID();
  const product = await asAdmin("POST /products", { sku, name: "Kettle", price: 1999, stock: 7 });
  return { product, ...(await personWith(await newAdmin())) };
}

it("offers a product with its price and stock", async () => {
  const { product, open } = await shelved();
  const form = await open("/console/do/createOrder");
  const found = await form.press("Place an order", { "items[0].product_id:search": "Kettle" });
  expect(found.text).toContain(`Kettle · ${product.sku} · $19.99, 7 in stock`);
});

it("finds a product by its short number in any filter, and links to it from an error", async () => {
  const { product, open } = await shelved();
  for (const filter of ["q", "sku"]) {
    const list = await open(`/console/products?${filter}=%23${product.id.slice(-6)}`);
    expect(list.text).toContain(product.sku);
  }
  const form = await open("/console/do/createProduct");
  const twin = { sku: product.sku, name: "Twin", price: "1", stock: "1,000" };
  expect((await (await form.press("Add a product", twin)).follow("Kettle")).text).toContain(
    "$19.99",
  );
});
