import { env } from "cloudflare:workers";
import { sumBy } from "es-toolkit/math";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { patience, runs } from "../../faults/runs.ts";
import { times } from "../../support/http.ts";
import { HOUR, paidShop } from "./paid-shop.ts";

const ORDERS = 3;
/** What Stripe counts for one of our minor units. */
const CURRENCIES = { USD: 1, JPY: 1, ISK: 100, KWD: 1 };

const WEIGHTS = {
  checkOut: 4,
  pay: 6,
  payDelayed: 3,
  payWrongly: 1,
  comeBack: 1,
  cancel: 2,
  confirm: 1,
  ship: 1,
  bankAnswers: 2,
  refundArrives: 1,
  callback: 6,
};
const action = fc.record({
  name: fc.constantFrom(
    ...Object.entries(WEIGHTS).flatMap(([name, weight]) => Array(weight).fill(name)),
  ),
  pick: fc.nat(999),
});
const fault = fc.constantFrom(...Array(8).fill(null), "busy", "down", "500", "500 after", "lost");
const round = fc.record({
  // These race with each other, and with the tasks that are due.
  actions: fc.array(action, { minLength: 1, maxLength: 5 }),
  faults: fc.array(fault, { maxLength: 8, size: "max" }),
  newRefunds: fc.constantFrom("succeeded", "pending"),
  secondsLater: fc.constantFrom(0, 0, 0, 0, 5, 5, 600, 600, 2000, HOUR),
});
const history = fc.record({
  window: fc.constantFrom(600, HOUR, 30 * HOUR),
  rounds: fc.array(fc.noBias(round), { minLength: 3, maxLength: 8, size: "max" }),
});

async function act(shop, placed, { name, pick }) {
  const { stripe } = shop;
  const oneOf = (list) => list[pick % list.length];
  const { sessions, refunds, events } = await stripe.state();
  const order = oneOf(placed);
  const pay = async (options) => stripe.pay(await shop.checkOut(order), options);
  const actions = {
    checkOut: () => times(2, () => shop.checkOut(order)),
    pay: () => pay(),
    payDelayed: () => pay({ isDelayed: true }),
    payWrongly: () => pay({ changes: { amount_total: 700 } }),
    comeBack: () => shop.page("GET", order, "?returned"),
    cancel: () => shop.cancel(order),
    confirm: () => shop.confirm(order),
    ship: () => shop.ship(order),
    bankAnswers: () => stripe.finishPayment(oneOf(sessions)?.id, pick > 400),
    refundArrives: () => stripe.finishRefund(oneOf(refunds)?.id, "succeeded"),
    // So a callback may be late, repeated, out of order or never sent.
    callback: () => events.length > 0 && shop.deliver(oneOf(events)),
  };
  const answer = await actions[name]();
  expect(answer?.status, answer?.text).not.toBe(500);
}

/** Stripe recovers and the banks answer, but no more callbacks come. */
async function letEverythingEnd({ stripe, settle }) {
  await stripe.setFaults([]);
  await stripe.setNewRefunds("succeeded");
  const { sessions, refunds } = await stripe.state();
  for (const [index, { id }] of sessions.entries()) await stripe.finishPayment(id, index % 2 === 0);
  for (const { id } of refunds) await stripe.finishRefund(id, "succeeded");
  for (const hours of [1, 1, 30, 1]) await settle(hours * HOUR);
}

async function checkBooks(shop, placed, scale) {
  const { sessions, intents, refunds, mostOpen } = await shop.stripe.state();
  const orders = await Promise.all(
    placed.map(async ({ id }) => (await shop.send(`GET /orders/${id}`)).data),
  );
  for (const order of orders) {
    const own = sessions
      .filter(({ metadata }) => metadata.order_id === order.id)
      .map((it) => it.payment_intent);
    const moved = (list, intentOf) =>
      sumBy(
        list.filter((it) => it.status === "succeeded" && own.includes(intentOf(it))),
        ({ amount }) => amount,
      );
    const kept = moved(intents, (it) => it.id) - moved(refunds, (it) => it.payment_intent);
    const status = `${order.status} ${order.payment.status}`;
    expect(status).toMatch(
      /^(confirmed|shipped) (paid|void|refunded)$|^cancelled (void|refunded)$/,
    );
    expect(kept, status).toBe(order.payment.status === "paid" ? order.total * scale : 0);

    const told = (await shop.eventsOf(order)).filter((it) => it.includes("payment_updated"));
    expect(told.at(-1)).toBe(`order.payment_updated ${order.payment.status}`);
  }
  const standing = orders.filter(({ status }) => status !== "cancelled");
  expect(await shop.held()).toEqual({
    units: sumBy(standing, ({ quantity }) => quantity),
    budget: sumBy(standing, ({ total }) => total),
  });
  expect(mostOpen).toBeLessThanOrEqual(1);
  expect((await env.DB.prepare("select type, last_error from tasks").all()).results).toEqual([]);
}

const cases = [];
for (const [offset, currency] of Object.keys(CURRENCIES).entries()) {
  const samples = await fc.sample(fc.noBias(history), runs(3, offset));
  cases.push(...samples.map((sample, index) => ({ currency, index, ...sample })));
}

it.each(cases)(
  "keeps the money for just the paid orders that stand: $currency $index",
  patience,
  async ({ currency, window, rounds }) => {
    const shop = await paidShop({ CURRENCY: currency, PAYMENT_WINDOW_SECONDS: String(window) });
    const placed = await times(ORDERS, (index) => shop.place({ quantity: index + 1 }));
    for (const { actions, faults, newRefunds, secondsLater } of rounds) {
      await shop.stripe.setFaults(faults);
      await shop.stripe.setNewRefunds(newRefunds);
      await Promise.all(actions.map((next) => act(shop, placed, next)));
      await shop.settle();
      await shop.advance(secondsLater);
    }
    await shop.settle();
    await letEverythingEnd(shop);
    await checkBooks(shop, placed, CURRENCIES[currency]);

    // The callbacks that were held back are old news by now.
    await shop.deliverAll();
    await shop.settle(HOUR);
    await checkBooks(shop, placed, CURRENCIES[currency]);
  },
);
