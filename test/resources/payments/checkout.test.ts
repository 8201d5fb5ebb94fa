import { env } from "cloudflare:workers";
import { describe, expect, it } from "vitest";
import { newProduct, order } from "../../shop/shop.ts";
import { deployment, send, times } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";
import { logLines } from "../../support/logs.ts";
import { soon } from "../../support/runner.ts";
import { HOUR, paidShop } from "./paid-shop.ts";

const NOTHING = { units: 0, budget: 0 };
const NO_SECRETS = { STRIPE_SECRET_KEY: "", STRIPE_WEBHOOK_SECRET: "" };
const countTasks = () => env.DB.prepare("select count(*) as n from tasks").first("n");
const statusesAt = async (stripe) => (await stripe.state()).sessions.map(({ status }) => status);

describe("placing an order", () => {
  it("asks for no payment and enqueues nothing while payments are off", async () => {
    const [buyer, mug, before] = [await newKey(), await newProduct(), await countTasks()];
    expect((await order(buyer, mug)).data.payment).toBeNull();
    expect(await countTasks()).toBe(before);
    expect((await send("GET /llms.txt")).text).not.toContain("payment.url` and");
  });

  it("gives a link for a person, tells the agent so, and does not call Stripe", async () => {
    const shop = await paidShop();
    expect((await shop.place()).payment).toEqual({
      status: "due",
      url: expect.stringMatching(/^https:\/\/api\.test\/pay\/ord_\w+\/[0-9a-f]{32}$/),
      due_by: new Date(Date.now() + HOUR * 1000).toISOString(),
    });
    expect((await shop.send("GET /llms.txt")).text).toContain("give them its `payment.url`");
    expect((await shop.stripe.state()).calls).toEqual([]);
  });

  it("works as ever between the setting of the signing secret and of the key", async () => {
    const shop = await paidShop({ STRIPE_SECRET_KEY: "" });
    expect(await shop.place()).toMatchObject({ status: "pending", payment: null });
  });

  it("asks nothing for a free order", async () => {
    const shop = await paidShop({ price: 0 });
    expect((await shop.place()).payment).toBeNull();
    expect(await countTasks()).toBe(0);
  });

  it.each([
    [{ STRIPE_SECRET_KEY: "sk_test_a" }, "STRIPE_WEBHOOK_SECRET"],
    [{ STRIPE_SECRET_KEY: "pk_test_a", STRIPE_WEBHOOK_SECRET: "whsec_a" }, "STRIPE_SECRET_KEY"],
    [{ STRIPE_API_URL: "http://stripe.example" }, "STRIPE_API_URL"],
    [{ PAYMENT_WINDOW_SECONDS: "0" }, "PAYMENT_WINDOW_SECONDS"],
  ])("names the bad setting in %o", async (settings, name) => {
    const { body, text } = await send("GET /orders", { via: deployment(settings) });
    expect(body).toMatchObject({
      error_code: "SETUP_REQUIRED",
      detail: expect.stringContaining(name),
    });
    expect(text).not.toMatch(/k_test_a|whsec_a/);
  });
});

describe("the pay page", () => {
  it("shows the lines and the total, and gives away neither the customer nor its own link", async () => {
    const shop = await paidShop();
    const placed = await shop.place({ quantity: 2, customer: { name: "Acme Ltd", country: "FR" } });
    const { text, headers } = await shop.page("GET", placed);
    expect(text).toContain("Mug &lt;b&gt;");
    expect(text).toContain("Pay $25.00");
    expect(text).not.toContain("Acme");
    expect(headers.get("Referrer-Policy")).toBe("no-referrer");
    expect((await shop.stripe.state()).calls).toEqual([]);

    await shop.stripe.setFaults(["down"]);
    expect((await shop.page("POST", placed)).text).toContain("Stripe did not answer");
    expect(logLines.join()).toContain("StripeAPIError 503");
    expect(logLines.join()).not.toContain(placed.payment.url.split("/").at(-1));
  });

  it.each(["GET", "POST"])("answers 404 to a %s with another order's secret", async (method) => {
    const shop = await paidShop();
    const [mine, theirs] = [await shop.place(), await shop.place()];
    const url = mine.payment.url.replace(mine.id, theirs.id);
    expect((await shop.page(method, { payment: { url } })).status).toBe(404);
  });

  it("answers Pay with a 303 that its own policy lets a browser follow", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    const policy = (await shop.page("GET", placed)).headers.get("Content-Security-Policy");
    const { status, headers } = await shop.page("POST", placed);
    expect(status).toBe(303);
    expect(headers.get("Referrer-Policy")).toBe("no-referrer");
    expect(policy).toContain(
      `form-action 'self' https: ${new URL(headers.get("Location")).origin}`,
    );
  });

  it("stops calling Stripe for an address that presses Pay too often", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    for (let presses = 0; presses < 30; presses++) await shop.checkOut(placed);
    expect((await shop.page("POST", placed)).status).toBe(429);
    expect((await shop.page("GET", placed, "?returned")).status).toBe(429);
    expect((await shop.stripe.state()).calls).toHaveLength(30);
    await shop.advance(60);
    expect(await shop.checkOut(placed)).toMatch(/^cs_/);
  });

  it("confirms the order when the person is back before the callback", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    const session = await shop.checkOut(placed);
    expect((await shop.page("GET", placed, "?returned")).text).toContain("Pay $12.50");
    await shop.stripe.pay(session);
    expect((await shop.page("GET", placed, "?returned")).text).toContain("<h1>Paid</h1>");
    await shop.deliverAll();
    expect(await shop.checkOut(placed)).toBeUndefined();
    expect(await shop.eventsOf(placed)).toEqual([
      "order.created due",
      "order.confirmed paid",
      "order.payment_updated paid",
    ]);
  });
});

describe("one payable session", () => {
  it("is shared by racing posts", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    await shop.stripe.setFaults(["slow"]);
    const ids = await times(10, () => shop.checkOut(placed));
    const { sessions } = await shop.stripe.state();
    expect(sessions).toHaveLength(1);
    expect(ids).toEqual(Array(10).fill(sessions[0].id));
  });

  it.each(
    [
      ["lost"],
      ["hang up"],
      ["500"],
      ["500 after"],
      ["500 after", "down"],
      ["busy"],
      ["lost", "busy"],
    ].map((faults) => [faults]),
  )("is all that there is after %j, though the clock moves", async (faults) => {
    const shop = await paidShop();
    const placed = await shop.place();
    await shop.stripe.setFaults(faults);
    for (const _ of faults) await shop.checkOut(placed);
    await shop.settle(600);
    const id = await shop.checkOut(placed);
    expect((await shop.stripe.state()).sessions).toMatchObject([{ id, status: "open" }]);
  });

  it("is not given up by a slow request that found none, once a racing one has", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    // The slow one meets the saved 500, and searches among open sessions only after the payment.
    await shop.stripe.setFaults(["500 after", "held"]);
    const slow = shop.checkOut(placed);
    await soon(async () => (await shop.stripe.state()).calls).toHaveLength(2);
    await shop.stripe.pay(await shop.checkOut(placed));
    await shop.stripe.release();
    await slow;
    await shop.settle(HOUR);
    expect(await statusesAt(shop.stripe)).toEqual(["complete"]);
    expect(await shop.statusOf(placed)).toBe("confirmed paid");
  });

  it("can still be had after a run of 500s, which leaves no pile of rows", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    await shop.stripe.setFaults(Array(6).fill(["500", null]).flat());
    for (let presses = 0; presses < 2; presses++) {
      expect(await shop.page("POST", placed)).toMatchObject({
        status: 503,
        text: expect.stringMatching(/try again.*Pay \$12\.50/s),
      });
    }
    expect(await shop.checkOut(placed)).toMatch(/^cs_/);
    const rows = env.DB.prepare("select state from checkouts where order_id = ?").bind(placed.id);
    expect((await rows.all()).results).toEqual([{ state: "open" }]);
  });

  it.each([
    ["seen", []],
    ["lost", ["lost"]],
    ["never made", ["down"]],
  ])("replaces one that was %s, and expired before due_by", async (_, faults) => {
    const shop = await paidShop({ PAYMENT_WINDOW_SECONDS: String(72 * HOUR) });
    const placed = await shop.place();
    await shop.stripe.setFaults(faults);
    await shop.checkOut(placed);
    await shop.settle(23.5 * HOUR);
    expect(await shop.stripe.pay(await shop.checkOut(placed))).toBe(true);
    await shop.deliverAll();
    expect(await shop.statusOf(placed)).toBe("confirmed paid");
  });
});

describe("at due_by", () => {
  it("cancels an unpaid order, and closes a session that would have outlived it", async () => {
    const shop = await paidShop({ PAYMENT_WINDOW_SECONDS: "60" });
    const [untouched, begun] = [await shop.place(), await shop.place()];
    await shop.checkOut(begun);
    await shop.settle(59);
    expect(await shop.statusOf(begun)).toBe("pending due");
    await shop.settle(1);
    for (const placed of [untouched, begun]) {
      expect(await shop.eventsOf(placed)).toEqual([
        "order.created due",
        "order.payment_updated void",
        "order.cancelled void",
      ]);
    }
    expect(await statusesAt(shop.stripe)).toEqual(["expired"]);
    expect(await shop.held()).toEqual(NOTHING);
    expect((await shop.page("GET", begun)).text).toContain("This order is cancelled");
  });

  it("waits for Stripe's answer, and confirms an order whose callback never came", async () => {
    const shop = await paidShop();
    const placed = await shop.place();
    await shop.stripe.pay(await shop.checkOut(placed));
    await shop.stripe.setFaults(["down"]);
    await shop.settle(HOUR);
    expect(await shop.statusOf(placed)).toBe("pending due");
    expect(await shop.checkOut(placed)).toBeUndefined();
    await shop.settle(2);
    expect(await shop.statusOf(placed)).toBe("confirmed paid");
  });

  it.each([
    [true, "confirmed paid"],
    [false, "cancelled void"],
  ])(
    "keeps an order with a delayed method until it ends (succeeds: %s), with no callback",
    async (succeeds, status) => {
      const shop = await paidShop();
      const placed = await shop.place();
      const session = await shop.checkOut(placed);
      await shop.stripe.pay(session, { isDelayed: true });
      await shop.settle(HOUR);
      await shop.settle(48 * HOUR);
      expect(await shop.statusOf(placed)).toBe("pending processing");
      await shop.stripe.finishPayment(session, succeeds);
      await shop.settle(HOUR);
      expect(await shop.statusOf(placed)).toBe(status);
    },
  );

  it("with the secrets removed, cancels only what cannot have been paid, and then catches up", async () => {
    const shop = await paidShop();
    const [refundable, untouched, begun] = [
      await shop.placePaid(),
      await shop.place(),
      await shop.place(),
    ];
    await shop.stripe.pay(await shop.checkOut(begun));
    shop.changeSettings(NO_SECRETS);
    expect((await shop.page("POST", untouched)).status).toBe(503);
    expect((await shop.deliver((await shop.stripe.state()).events.at(-1))).status).toBe(400);
    await shop.cancel(refundable);
    await shop.advance(HOUR);
    await soon(() => shop.statusOf(untouched)).toBe("cancelled void");
    expect(await shop.statusOf(begun)).toBe("pending due");
    expect(await shop.statusOf(refundable)).toBe("cancelled refunding");

    shop.changeSettings({});
    await shop.settle();
    expect(await shop.statusOf(begun)).toBe("confirmed paid");
    expect(await shop.statusOf(refundable)).toBe("cancelled refunded");
  });
});

it("closes the session of an order that is confirmed on account, or whose account is closed", async () => {
  const shop = await paidShop();
  const [trusted, dropped] = [await shop.place(), await shop.place()];
  await Promise.all([trusted, dropped].map(shop.checkOut));
  expect((await shop.confirm(trusted)).data).toMatchObject({
    status: "confirmed",
    payment: { status: "void" },
  });
  await asAdmin(`POST /accounts/${shop.buyer.account_id}/close`);
  await shop.settle();
  expect(await statusesAt(shop.stripe)).toEqual(["expired", "expired"]);
  expect((await shop.eventsOf(dropped)).at(-1)).toBe("order.cancelled void");
});

it("cancels more of a closed account's unpaid orders than one commit holds", async () => {
  const shop = await paidShop();
  const placed = await times(25, () => shop.place());
  for (const one of placed) await shop.checkOut(one);
  await asAdmin(`POST /accounts/${shop.buyer.account_id}/close`);
  await shop.settle();
  expect(await statusesAt(shop.stripe)).toEqual(Array(25).fill("expired"));
  expect(await shop.held()).toEqual(NOTHING);
});

describe("amounts", () => {
  it.each([
    ["USD", 1999, 1999],
    ["JPY", 1999, 1999],
    ["HUF", 199_900, 199_900],
    ["ISK", 1999, 199_900],
    ["UGX", 1999, 199_900],
    ["MGA", 199_900, 1999],
    ["KWD", 1990, 1990],
  ])("in %s, %i goes to Stripe as %i", async (CURRENCY, price, amount_total) => {
    const shop = await paidShop({ CURRENCY, price });
    expect(await shop.statusOf(await shop.placePaid())).toBe("confirmed paid");
    expect((await shop.stripe.state()).sessions).toMatchObject([
      { amount_total, currency: CURRENCY.toLowerCase() },
    ]);
  });

  it.each([
    ["USD", 49, "too small"],
    ["USD", 100_000_000, "too large"],
    ["ISK", 1_000_000, "too large"],
    ["KWD", 1999, "without rounding"],
    ["MGA", 199_950, "without rounding"],
  ])("in %s, %i is refused in words, and the stock comes back", async (CURRENCY, price, words) => {
    const shop = await paidShop({ CURRENCY, price });
    const placed = await shop.place();
    expect(await shop.page("POST", placed)).toMatchObject({
      status: 422,
      text: expect.stringContaining(words),
    });
    await shop.settle(HOUR);
    expect(await shop.held()).toEqual(NOTHING);
  });
});
