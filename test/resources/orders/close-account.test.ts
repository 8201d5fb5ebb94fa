import { expect, it } from "vitest";
import { newProduct, order, stockOf } from "../../shop/shop.ts";
import { must, times } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";
import { soon, startRunner } from "../../support/runner.ts";

const tasksLeft = () => asAdmin("GET /tasks?status=pending");

it("cancels all of a closed account's pending orders once, and no others", async () => {
  await startRunner();
  const [buyer, other, mug] = [await newKey(), await newKey(), await newProduct()];
  const [confirmed] = await times(46, () => order(buyer, mug));
  await asAdmin(`POST /orders/${confirmed.data.id}/confirm`);
  await order(other, mug);

  await times(2, () => asAdmin(`POST /accounts/${buyer.account_id}/close`));
  await soon(tasksLeft).toEqual([]);

  const inStatus = (status) =>
    asAdmin(`GET /orders?account_id=${buyer.account_id}&status=${status}&limit=100`);
  expect(await inStatus("cancelled")).toHaveLength(45);
  expect(await inStatus("confirmed")).toHaveLength(1);
  expect(await must("GET /orders", other)).toMatchObject([{ status: "pending" }]);
  expect(await stockOf(mug)).toBe(mug.stock - 2);
});

it("cancels orders of the largest size too", async () => {
  await startRunner();
  const buyer = await newKey();
  const products = await times(50, () => newProduct({ name: "茶".repeat(200) }));
  const items = products.map(({ id }) => ({ product_id: id, quantity: 1 }));
  await times(21, () => must("POST /orders", { key: buyer.key, body: { items } }));

  await asAdmin(`POST /accounts/${buyer.account_id}/close`);
  await soon(tasksLeft).toEqual([]);
  expect(await stockOf(products[49])).toBe(products[49].stock);
});
