import { expect, it } from "vitest";
import { HOUR, paidShop } from "./paid-shop.ts";

it.each(
  [[], ["lost"], ["hang up"], ["busy"], ["500"], ["500 after"], ["500", "down", "500 after"]].map(
    (faults) => [faults],
  ),
)("refunds a cancelled order once, after %j", async (faults) => {
  const shop = await paidShop();
  const placed = await shop.placePaid();
  await shop.stripe.setFaults(faults);
  expect((await shop.cancel(placed)).data.payment.status).toBe("refunding");
  for (let tries = 0; tries < 4; tries++) await shop.settle(10);
  expect(await shop.statusOf(placed)).toBe("cancelled refunded");
  expect((await shop.stripe.state()).refunds).toMatchObject([{ amount: 1250 }]);
  expect(await shop.held()).toEqual({ units: 0, budget: 0 });
});

it.each([
  ["cancel", "cancelled refunded"],
  ["confirm", "confirmed refunded"],
])("refunds a payment that we had not heard of at a %s", async (step, status) => {
  const shop = await paidShop();
  const placed = await shop.place();
  await shop.stripe.pay(await shop.checkOut(placed));
  expect((await shop[step](placed)).data.payment.status).toBe("void");
  await shop.settle();
  expect(await shop.statusOf(placed)).toBe(status);
});

it("refunds a delayed payment that arrives after a cancel, and tells the person so", async () => {
  const shop = await paidShop();
  const placed = await shop.place();
  const session = await shop.checkOut(placed);
  await shop.stripe.pay(session, { isDelayed: true });
  await shop.deliverAll();
  await shop.cancel(placed);
  expect((await shop.page("GET", placed)).text).toContain("will be given back");
  await shop.stripe.finishPayment(session, true);
  await shop.settle(HOUR);
  expect(await shop.statusOf(placed)).toBe("cancelled refunded");
});

it("leaves no session open when a cancellation overtakes its creation", async () => {
  const shop = await paidShop();
  const placed = await shop.place();
  await shop.stripe.setFaults(["slow"]);
  const checkingOut = shop.checkOut(placed);
  await expect
    .poll(async () => (await shop.stripe.state()).calls, { interval: 5, timeout: 15_000 })
    .toHaveLength(1);
  await shop.cancel(placed);
  await checkingOut;
  await shop.settle();
  expect((await shop.stripe.state()).sessions).toMatchObject([{ status: "expired" }]);
});

it.each([
  ["succeeded", "cancelled refunded"],
  ["failed", "cancelled refund_failed"],
])("follows a pending refund until it has %s, with no callback", async (outcome, status) => {
  const shop = await paidShop();
  const placed = await shop.placePaid();
  await shop.stripe.setNewRefunds("pending");
  await shop.cancel(placed);
  await shop.settle();
  await shop.settle(HOUR);
  expect(await shop.statusOf(placed)).toBe("cancelled refunding");
  await shop.stripe.finishRefund((await shop.stripe.state()).refunds[0].id, outcome);
  await shop.settle(HOUR);
  expect(await shop.statusOf(placed)).toBe(status);
});

it("reports a refund that fails after it had succeeded, whatever order the news comes in", async () => {
  const shop = await paidShop();
  const placed = await shop.placePaid();
  await shop.cancel(placed);
  await shop.settle();
  await shop.stripe.finishRefund((await shop.stripe.state()).refunds[0].id, "failed");
  for (const event of (await shop.stripe.state()).events.toReversed()) await shop.deliver(event);
  expect((await shop.eventsOf(placed)).slice(-3)).toEqual([
    "order.payment_updated refunded",
    "order.payment_updated refund_failed",
    "order.refund_failed refund_failed",
  ]);
});

it("reports a refund that Stripe refuses", async () => {
  const shop = await paidShop();
  const placed = await shop.placePaid();
  await shop.stripe.setNewRefunds("refused");
  await shop.cancel(placed);
  await shop.settle();
  expect(await shop.statusOf(placed)).toBe("cancelled refund_failed");
});

it("does not refund again what was refunded in the Dashboard", async () => {
  const shop = await paidShop();
  const placed = await shop.placePaid();
  await shop.stripe.refundInDashboard((await shop.stripe.state()).intents[0].id);
  await shop.cancel(placed);
  await shop.settle();
  expect(await shop.statusOf(placed)).toBe("cancelled refunded");
  expect((await shop.stripe.state()).refunds).toHaveLength(1);
});
