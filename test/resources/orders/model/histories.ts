// Random histories of a small shop: rounds of simultaneous requests, and what befalls them.
// Everything is scarce, so that requests collide over stock, budgets, references and keys.
import * as fc from "fast-check";
import { FAILURES } from "../../../faults/failures.ts";

const between = (min, max) => fc.integer({ min, max });
const sometimes = (arbitrary) => fc.oneof(arbitrary, fc.constant(), fc.constant());

// A number picks one of the shop's buyers, products, orders or earlier requests.
const pick = fc.nat(11);

const action = (weight, operation, fields) => ({
  weight,
  arbitrary: fc.record({
    operation: fc.constant(operation),
    idempotencyKey: fc.constantFrom(..."abcdef"),
    overMcp: fc.boolean(),
    ...fields,
  }),
});

const actions = fc.oneof(
  action(24, "createOrder", {
    buyer: pick,
    items: fc.array(fc.record({ product: pick, quantity: between(1, 3) }), {
      minLength: 1,
      maxLength: 3,
    }),
    reference: sometimes(fc.constantFrom("PO-1", "PO-2")),
    max_total: sometimes(between(0, 12)),
  }),
  action(14, "retry", { request: pick }),
  action(10, "cancelOrder", { buyer: pick, order: pick }),
  action(6, "confirmOrder", { order: pick }),
  action(4, "shipOrder", { order: pick }),
  action(6, "adjustStock", { product: pick, delta: between(-8, 8) }),
  action(2, "updateProduct", { product: pick, price: between(0, 4), active: fc.boolean() }),
  action(1, "revokeApiKey", { buyer: pick }),
);

/** What meets each call in turn, if anything does. `calm` weighs against the three failures. */
function failures(calm) {
  const names = fc.constantFrom(...Array(calm).fill(undefined), ...Object.keys(FAILURES));
  return fc.array(names, { maxLength: 16, size: "max" });
}

/** Writes that are seldom refused, so that they commit in groups. */
const rush = fc.array(
  fc.oneof(
    action(2, "adjustStock", { product: pick, delta: between(1, 3) }),
    action(1, "createOrder", {
      buyer: fc.constant(0),
      items: fc.tuple(fc.record({ product: pick, quantity: fc.constant(1) })),
    }),
  ),
  { minLength: 4, maxLength: 6 },
);

const round = fc.record({
  actions: fc.oneof(
    { weight: 2, arbitrary: fc.array(actions, { minLength: 1, maxLength: 6 }) },
    rush,
  ),
  failures: fc.record({ d1: failures(3), object: failures(20) }),
  lateCallsLand: fc.boolean(),
  evictedBuyer: sometimes(pick),
  // Around the life of an idempotency key, and back as well: Workers' clocks disagree.
  clockJumpSeconds: sometimes(fc.constantFrom(-5, 61, 3600, 86_399, 86_400)),
});

export const histories = fc.array(fc.noBias(round), { minLength: 1, maxLength: 12, size: "max" });
