import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, it } from "vitest";
import { stopClock } from "../../support/clock.ts";
import { runCron } from "../../support/cron.ts";
import { interceptStorage } from "../../support/faults.ts";
import { fieldErrorsOf, must, send } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";
import { newProduct, order } from "../../support/shop.ts";
import { TRANSPORTS } from "../../support/transports.ts";

const DAY = 86_400;
const orderIdsIn = async (buyer) => (await must("GET /events", buyer)).map(({ order }) => order.id);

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

  const page = await send(`GET /events?after=${events[0].id}&limit=1`, buyer);
  expect(page.data).toEqual([events[1]]);
  const { next_cursor } = page.body.meta;
  expect(await must(`GET /events?after=${events[0].id}&cursor=${next_cursor}`, buyer)).toEqual([
    events[2],
  ]);
  expect(await must(`GET /events?after=${events[2].id}`, buyer)).toEqual([]);
});

it("refuses an unknown `after`, never answering with an empty list", async () => {
  expect(fieldErrorsOf(await send("GET /events?after=evt_none", await newKey()))).toEqual({
    after: "not_found",
  });
});

describe("the cron", () => {
  // Other tests leave events from the future, behind which nothing is old.
  beforeEach(() => env.DB.exec("delete from events"));

  async function threeOrders() {
    const clock = stopClock();
    const [buyer, mug] = [await newKey(), await newProduct()];
    const place = async () => (await order(buyer, mug)).data.id;
    return { clock, buyer, place, ids: [await place(), await place(), await place()] };
  }

  it("prunes after 30 days, but keeps a quiet poller's place", async () => {
    const { clock, buyer, place, ids } = await threeOrders();
    clock.advance(30 * DAY);
    await runCron();
    expect(await orderIdsIn(buyer)).toEqual(ids);

    clock.advance(1);
    await runCron();
    expect(await orderIdsIn(buyer)).toEqual([ids[2]]);

    const [held] = await must("GET /events", buyer);
    clock.advance(400 * DAY);
    const id = await place();
    await runCron();
    expect(await must(`GET /events?after=${held.id}`, buyer)).toMatchObject([{ order: { id } }]);
  });

  it.each(TRANSPORTS)("refuses over %s to poll all accounts across a gap", async (_, call) => {
    const [quiet, warehouse] = [
      await newKey(),
      await newKey({ scopes: ["orders:read", "orders:fulfill"] }),
    ];
    await order(quiet, await newProduct());
    const [held] = await must("GET /events", quiet);
    const { clock, buyer, place } = await threeOrders();
    const poll = ({ key }, { id }) => call("listEvents", { after: id }, { key });
    expect((await poll(warehouse, held)).data).toHaveLength(3);

    clock.advance(31 * DAY);
    await runCron();
    expect(fieldErrorsOf(await poll(warehouse, held))).toEqual({ after: "not_found" });
    expect((await poll(quiet, held)).data).toEqual([]);

    const [newest] = await must("GET /events", buyer);
    const id = await place();
    expect((await poll(warehouse, newest)).data).toMatchObject([{ order: { id } }]);
  });

  it("refuses a cursor across a gap too", async () => {
    const warehouse = await newKey({ scopes: ["orders:read", "orders:fulfill"] });
    await order(await newKey(), await newProduct());
    const { clock } = await threeOrders();
    const { next_cursor } = (await send("GET /events?limit=1", warehouse)).body.meta;
    clock.advance(31 * DAY);
    await runCron();
    expect((await send(`GET /events?cursor=${next_cursor}`, warehouse)).status).toBe(422);
  });

  it("never prunes an event that the webhook has yet to deliver", async () => {
    const { clock, buyer, ids } = await threeOrders();
    for (const { id } of (await must("GET /events", buyer)).slice(0, 2)) {
      await asAdmin("POST /webhook/skip", { event_id: id });
    }
    clock.advance(31 * DAY);
    interceptStorage((call, proceed) => (call.method === "wake" ? undefined : proceed()));
    await runCron({ WEBHOOK_URL: "http://127.0.0.1/", WEBHOOK_SECRET: btoa("x".repeat(24)) });
    expect(await orderIdsIn(buyer)).toEqual(ids.slice(1));
  });
});
