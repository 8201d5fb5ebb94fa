// The caller is a script that stands in for a model. It knows only what the tools return.
import { expect, it } from "vitest";
import { rehearseWithTools } from "../client/rehearsal.ts";
import { ordersOf } from "../support/shop.ts";

/** Drops each unknown field, and gives each other one its example. */
function fix(args, errors) {
  const fixed = structuredClone(args);
  for (const { field, code, example } of errors) {
    const steps = field.match(/\w+/g);
    const name = steps.pop();
    const parent = steps.reduce((value, step) => value[step], fixed);
    if (code === "unknown_field") delete parent[name];
    else parent[name] = example;
  }
  return fixed;
}

it("fixes several bad fields in one further call, from errors[] alone", async () => {
  const { tools, product, buyer, sent } = await rehearseWithTools();
  const order = {
    items: [{ product_id: product.id, quantity: 2.5 }],
    customer: { country: "US", email: "nobody" },
    gift_wrap: true,
  };

  const refused = await tools.execute("createOrder", order);
  expect(refused).toMatchObject({ retryable: false, outcome: "not_applied" });
  expect(refused.errors.map(({ field }) => field).sort()).toEqual([
    "customer.email",
    "customer.postal_code",
    "gift_wrap",
    "items[0].quantity",
  ]);

  // A stubborn repeat never leaves the wrapper, and gets the same field errors.
  const repeated = await tools.execute("createOrder", order);
  const placed = await tools.execute("createOrder", fix(order, repeated.errors));

  expect(placed).toMatchObject({ ok: true, data: { status: "pending" } });
  expect(sent.map(({ status }) => status)).toEqual([422, 201]);
  expect(await ordersOf(buyer)).toBe(1);
});
