import { expect, it } from "vitest";
import { paidShop } from "./paid-shop.ts";

async function paidButUnheard(options) {
  const shop = await paidShop();
  const placed = await shop.place();
  const session = await shop.checkOut(placed);
  await shop.stripe.pay(session, options);
  const [event] = (await shop.stripe.state()).events;
  return { shop, placed, session, event };
}

it("refuses a callback that is unsigned, forged, altered or stale, and then takes the real one", async () => {
  const { shop, placed, event } = await paidButUnheard();
  const now = Math.floor(Date.now() / 1000);
  const { headers } = await shop.stripe.sign({ ...event, id: "evt_other" }, { timestamp: now });
  const answers = [
    await shop.send("POST /hooks/stripe", { body: event }),
    await shop.send("POST /hooks/stripe", { body: event, headers }),
    await shop.deliver(event, { secret: "whsec_guess" }),
    await shop.deliver(event, { timestamp: now - 301 }),
  ];
  expect(answers.map(({ body }) => body.error_code)).toEqual(Array(4).fill("INVALID_SIGNATURE"));
  expect(await shop.statusOf(placed)).toBe("pending due");
  expect((await shop.deliver(event)).status).toBe(200);
  expect(await shop.statusOf(placed)).toBe("confirmed paid");
});

it("acknowledges and ignores what belongs to another product or deployment", async () => {
  const { shop, placed, event } = await paidButUnheard();
  const about = (changes, type = event.type) => ({
    id: crypto.randomUUID(),
    object: "event",
    type,
    data: { object: { ...event.data.object, ...changes } },
  });
  for (const foreign of [
    about({ metadata: null }),
    about({ metadata: { order_id: placed.id } }),
    about({ metadata: { order_id: placed.id, checkout_id: "chk_elsewhere" } }),
    about({ id: "cs_another" }),
    about({ object: "refund", status: "succeeded" }, "refund.created"),
    about({ object: "invoice" }, "invoice.paid"),
  ]) {
    expect((await shop.deliver(foreign)).status).toBe(200);
  }
  await shop.settle();
  expect(await shop.eventsOf(placed)).toEqual(["order.created due"]);
  expect((await shop.stripe.state()).refunds).toEqual([]);
});

it("confirms once, however many copies race", async () => {
  const { shop, placed, event } = await paidButUnheard();
  const copies = [event, event, { ...event, id: "evt_a" }, { ...event, id: "evt_b" }];
  const answers = await Promise.all(copies.map((copy) => shop.deliver(copy)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  await shop.settle();
  expect(await shop.eventsOf(placed)).toHaveLength(3);
  expect((await shop.stripe.state()).refunds).toEqual([]);
});

it.each([
  [true, "confirmed paid"],
  [false, "pending due"],
])(
  "lets no late 'completed' undo a delayed method's end (succeeds: %s)",
  async (succeeds, status) => {
    const { shop, placed, session } = await paidButUnheard({ isDelayed: true });
    await shop.stripe.finishPayment(session, succeeds);
    for (const event of (await shop.stripe.state()).events.toReversed()) await shop.deliver(event);
    expect(await shop.statusOf(placed)).toBe(status);
  },
);

it("lets a person pay again after a delayed method has failed", async () => {
  const { shop, placed, session, event } = await paidButUnheard({ isDelayed: true });
  await shop.deliver(event);
  expect(await shop.checkOut(placed)).toBeUndefined();
  await shop.stripe.finishPayment(session, false);
  await shop.deliverAll();
  await shop.stripe.pay(await shop.checkOut(placed));
  await shop.deliverAll();
  expect((await shop.eventsOf(placed)).filter((it) => it.includes("payment_"))).toEqual(
    ["processing", "due", "paid"].map((status) => `order.payment_updated ${status}`),
  );
});

it.each([{ amount_total: 1249 }, { currency: "eur" }])(
  "refunds a payment with %o, and leaves the order due",
  async (changes) => {
    const { shop, placed, event } = await paidButUnheard({ changes });
    await shop.deliver(event);
    await shop.settle();
    expect((await shop.stripe.state()).refunds).toMatchObject([{ status: "succeeded" }]);
    expect(await shop.eventsOf(placed)).toEqual(["order.created due"]);
    expect(await shop.checkOut(placed)).toMatch(/^cs_/);
  },
);

it("refunds a second payment, and the order stays paid", async () => {
  const { shop, placed, session, event } = await paidButUnheard({ isDelayed: true });
  // Reported as failed, the first payment arrives after all.
  await shop.deliver({ ...event, id: "evt_failed", type: "checkout.session.async_payment_failed" });
  await shop.stripe.pay(await shop.checkOut(placed));
  await shop.stripe.finishPayment(session, true);
  await shop.deliverAll();
  await shop.settle();
  const { refunds, intents } = await shop.stripe.state();
  expect(refunds).toMatchObject([{ payment_intent: intents[0].id }]);
  expect(await shop.statusOf(placed)).toBe("confirmed paid");
});
