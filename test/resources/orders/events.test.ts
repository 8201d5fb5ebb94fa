import { expect, it } from "vitest";
import { newProduct, order } from "../../shop/shop.ts";
import { must, send } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";

it("has one event for each change, oldest first, with the order as it then stood", async () => {
  const [buyer, mug] = [await newKey(), await newProduct()];
  const created = (await order(buyer, mug, { idempotencyKey: "k" })).data;
  await order(buyer, mug, { idempotencyKey: "k" });
  const confirmed = await asAdmin(`POST /orders/${created.id}/confirm`);
  const shipped = await asAdmin(`POST /orders/${created.id}/ship`, { tracking_number: "P" });
  await send(`POST /orders/${created.id}/cancel`, buyer);

  const events = await must("GET /events", buyer);
  expect(events.map(({ type, order }) => [type, order])).toEqual([
    ["order.created", created],
    ["order.confirmed", confirmed],
    ["order.shipped", shipped],
  ]);

  const warehouse = await newKey({ scopes: ["orders:read", "orders:fulfill"] });
  expect(await must(`GET /events?after=${events[0].id}`, warehouse)).toEqual(events.slice(1));
});
