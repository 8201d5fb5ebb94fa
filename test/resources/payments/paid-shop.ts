import { env } from "cloudflare:workers";
import { inject, onTestFinished } from "vitest";
import { order, stockOf } from "../../shop/shop.ts";
import { stopClock } from "../../support/clock.ts";
import { deployment, must, send } from "../../support/http.ts";
import { adminKey, newKey } from "../../support/keys.ts";
import { soon, startRunner } from "../../support/runner.ts";

export const STOCK = 1000;
export const HOUR = 3600;

/** The methods of a new StripeMock. */
function remoteMock() {
  const name = crypto.randomUUID();
  const call =
    (method) =>
    async (...args) => {
      const body = JSON.stringify({ name, method, args });
      return (await fetch(inject("stripeControlUrl"), { method: "POST", body })).json();
    };
  return new Proxy({}, { get: (_, method) => call(method) });
}

/**
 * A shop with payments on, one product and one buyer. Its clock stands still, a day ahead, so no
 * alarm rings. Stripe sends no callback until the test delivers it.
 */
export async function paidShop({ price = 1250, ...overrides } = {}) {
  const clock = stopClock(Date.now() + 86_400_000);
  const stripe = remoteMock();
  const settings = {
    STRIPE_SECRET_KEY: "sk_test_mock",
    STRIPE_WEBHOOK_SECRET: "whsec_mock",
    STRIPE_API_URL: await stripe.start(),
    ...overrides,
  };
  onTestFinished(() => stripe.stop());
  await stripe.setClock(Date.now());
  const runner = await startRunner({ settings });

  let via = deployment(settings);
  const admin = await adminKey();
  const buyer = await newKey();
  const body = { sku: crypto.randomUUID(), name: "Mug <b>", price, stock: STOCK };
  const product = await must("POST /products", { key: admin, via, body });
  const dueTasks = () =>
    env.DB.prepare("select count(*) as n from tasks where run_at <= ?")
      .bind(new Date().toISOString())
      .first("n");

  const address = crypto.randomUUID();

  const shop = {
    stripe,
    buyer,
    product,
    runner,
    send: (route, options) => send(route, { key: buyer.key, via, ...options }),
    changeSettings(changed) {
      via = deployment({ ...settings, ...changed });
      runner.changeSettings({ ...settings, ...changed });
    },

    place: async (body) => (await order(buyer, product, { via, body })).data,
    cancel: ({ id }) => shop.send(`POST /orders/${id}/cancel`),
    confirm: ({ id }) => shop.send(`POST /orders/${id}/confirm`, { key: admin }),
    ship: ({ id }) => shop.send(`POST /orders/${id}/ship`, { key: admin }),
    /** Such as "pending due". */
    async statusOf({ id }) {
      const { data } = await shop.send(`GET /orders/${id}`);
      return `${data.status} ${data.payment.status}`;
    },
    async eventsOf({ id }) {
      const { results } = await env.DB.prepare(
        `select type, "order" ->> '$.payment.status' as payment from events
         where account_id = ? and "order" ->> 'id' = ? order by seq`,
      )
        .bind(buyer.account_id, id)
        .all();
      return results.map(({ type, payment }) => `${type} ${payment}`);
    },
    held: async () => ({
      units: STOCK - (await stockOf(product)),
      budget: await env.DB.prepare("select sum(amount) as n from daily_spend where api_key_id = ?")
        .bind(buyer.id)
        .first("n"),
    }),

    page: (method, { payment }, suffix = "") =>
      send(`${method} ${new URL(payment.url).pathname}${suffix}`, {
        via,
        address,
        idempotencyKey: null,
        headers: { "Content-Type": "application/x-www-form-urlencoded" },
      }),
    /** Presses Pay. Gives the id of the session that this leads to, if it does. */
    async checkOut(placed) {
      const { headers } = await shop.page("POST", placed);
      return /cs_\w+/.exec(headers.get("Location"))?.[0];
    },
    async deliver(event, options) {
      const timestamp = Math.floor(Date.now() / 1000);
      const { body, headers } = await stripe.sign(event, { timestamp, ...options });
      return send("POST /hooks/stripe", { via, raw: body, headers, idempotencyKey: null });
    },
    async deliverAll() {
      for (const event of (await stripe.state()).events) await shop.deliver(event);
    },
    /** An order that has been paid for and confirmed. */
    async placePaid() {
      const placed = await shop.place();
      await stripe.pay(await shop.checkOut(placed));
      await shop.deliverAll();
      return placed;
    },

    /** Moves the clock on, and starts the tasks that are then due. */
    async advance(seconds) {
      clock.advance(seconds);
      await stripe.setClock(Date.now());
      await runner.wake();
    },
    /** As `advance`, and waits until no task is due. */
    async settle(seconds = 0) {
      await shop.advance(seconds);
      await soon(dueTasks).toBe(0);
    },
  };
  return shop;
}
