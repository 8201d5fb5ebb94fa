import { expect, it } from "vitest";
import { newProduct, order, stockOf } from "../../shop/shop.ts";
import { must, send, tally, times } from "../../support/http.ts";
import { asAdmin, newKey, tryAsAdmin } from "../../support/keys.ts";

const WAYS_TO = {
  pending: [],
  confirmed: ["confirm"],
  shipped: ["confirm", "ship"],
  cancelled: ["cancel"],
};

async function orderThatIs(status) {
  const buyer = await newKey({ spending_limit: { amount: 5000, period: "day" } });
  const mug = await newProduct({ stock: 10 });
  const { id } = (await order(buyer, mug, { body: { quantity: 3 } })).data;
  for (const step of WAYS_TO[status]) await asAdmin(`POST /orders/${id}/${step}`);
  return { id, buyer, mug };
}

const take = (step, id, body) => tryAsAdmin(`POST /orders/${id}/${step}`, body);

it.each([
  ["pending", "confirm", "confirmed"],
  ["pending", "cancel", "cancelled"],
  ["confirmed", "ship", "shipped"],
  ["confirmed", "cancel", "cancelled"],
])("lets a %s order %s", async (from, step, to) => {
  const { id, mug } = await orderThatIs(from);
  expect((await take(step, id)).data.status).toBe(to);
  expect(await stockOf(mug)).toBe(to === "cancelled" ? 10 : 7);
});

it.each([
  ["pending", "ship", "confirmOrder or cancelOrder"],
  ["confirmed", "confirm", "shipOrder or cancelOrder"],
  ...["confirm", "ship", "cancel"].flatMap((step) => [
    ["shipped", step, "no further step"],
    ["cancelled", step, "no further step"],
  ]),
])("does not let a %s order %s, and says that it allows %s", async (from, step, allowed) => {
  const { id, buyer } = await orderThatIs(from);
  const { body } = await take(step, id);
  expect(body.error_code).toBe("INVALID_TRANSITION");
  expect(body.detail).toContain(`is ${from}, which allows ${allowed}`);
  expect((await must(`GET /orders/${id}`, buyer)).status).toBe(from);
});

it("keeps the tracking number", async () => {
  const { id, buyer } = await orderThatIs("confirmed");
  await take("ship", id, { tracking_number: "P-1" });
  expect((await must(`GET /orders/${id}`, buyer)).tracking_number).toBe("P-1");
});

it("gives stock and budget back once for 12 racing cancels", async () => {
  const { id, buyer, mug } = await orderThatIs("pending");
  await order(buyer, mug);
  const answers = await times(12, () => send(`POST /orders/${id}/cancel`, buyer));
  expect(tally(answers)).toEqual({ 200: 1, INVALID_TRANSITION: 11 });
  expect(await stockOf(mug)).toBe(9);
  expect((await must("GET /me", buyer)).budget.remaining).toBe(4500);
});

it.each([
  ["ship", "cancel"],
  ["cancel", "ship"],
])("lets exactly one of %s and %s win", async (...steps) => {
  const { id, buyer, mug } = await orderThatIs("confirmed");
  const answers = await Promise.all(steps.map((step) => take(step, id)));
  expect(tally(answers)).toEqual({ 200: 1, INVALID_TRANSITION: 1 });
  const { status } = answers.find(({ data }) => data).data;
  expect((await must(`GET /orders/${id}`, buyer)).status).toBe(status);
  expect(await stockOf(mug)).toBe(status === "shipped" ? 7 : 10);
});
