import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, it } from "vitest";
import { buyTicket, useTickets } from "../../support/box-office.ts";
import { stopClock } from "../../support/clock.ts";
import { runCron } from "../../support/cron.ts";
import { interceptStorage } from "../../support/faults.ts";
import { fieldErrorsOf, must, send } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";
import { TRANSPORTS } from "../../support/transports.ts";

useTickets();

const DAY = 86_400;
const ticketIdsIn = async (agent) =>
  (await must("GET /events", agent)).map(({ ticket }) => ticket.id);

it("has one event for each change, oldest first, with the ticket as it then stood", async () => {
  const agent = await newKey();
  const created = (await buyTicket(agent, { idempotencyKey: "k" })).data;
  await buyTicket(agent, { idempotencyKey: "k" });
  const confirmed = await asAdmin(`POST /test-tickets/${created.id}/confirm`);
  const cancelled = await must(`POST /test-tickets/${created.id}/cancel`, agent);
  await buyTicket(agent, { body: { max_total: 1 } });

  const events = await must("GET /events", agent);
  expect(events.map(({ type, ticket }) => [type, ticket])).toEqual([
    ["ticket.created", created],
    ["ticket.confirmed", confirmed],
    ["ticket.cancelled", cancelled],
  ]);

  const page = await send(`GET /events?after=${events[0].id}&limit=1`, agent);
  expect(page.data).toEqual([events[1]]);
  const { next_cursor } = page.body.meta;
  expect(await must(`GET /events?after=${events[0].id}&cursor=${next_cursor}`, agent)).toEqual([
    events[2],
  ]);
  expect(await must(`GET /events?after=${events[2].id}`, agent)).toEqual([]);
});

it("refuses an unknown `after`, never answering with an empty list", async () => {
  expect(fieldErrorsOf(await send("GET /events?after=evt_none", await newKey()))).toEqual({
    after: "not_found",
  });
});

describe("the cron", () => {
  // Other tests leave events from the future, behind which nothing is old.
  beforeEach(() => env.DB.exec("delete from events"));

  async function threeTickets() {
    const clock = stopClock();
    const agent = await newKey();
    const place = async () => (await buyTicket(agent)).data.id;
    return { clock, agent, place, ids: [await place(), await place(), await place()] };
  }

  it("prunes after 30 days, but keeps a quiet poller's place", async () => {
    const { clock, agent, place, ids } = await threeTickets();
    clock.advance(30 * DAY);
    await runCron();
    expect(await ticketIdsIn(agent)).toEqual(ids);

    clock.advance(1);
    await runCron();
    expect(await ticketIdsIn(agent)).toEqual([ids[2]]);

    const [held] = await must("GET /events", agent);
    clock.advance(400 * DAY);
    const id = await place();
    await runCron();
    expect(await must(`GET /events?after=${held.id}`, agent)).toMatchObject([{ ticket: { id } }]);
  });

  it.each(TRANSPORTS)("refuses over %s to poll all accounts across a gap", async (_, call) => {
    const [quiet, usher] = [
      await newKey(),
      await newKey({ scopes: ["tickets:read", "tickets:check"] }),
    ];
    await buyTicket(quiet);
    const [held] = await must("GET /events", quiet);
    const { clock, agent, place } = await threeTickets();
    const poll = ({ key }, { id }) => call("listEvents", { after: id }, { key });
    expect((await poll(usher, held)).data).toHaveLength(3);

    clock.advance(31 * DAY);
    await runCron();
    expect(fieldErrorsOf(await poll(usher, held))).toEqual({ after: "not_found" });
    expect((await poll(quiet, held)).data).toEqual([]);

    const [newest] = await must("GET /events", agent);
    const id = await place();
    expect((await poll(usher, newest)).data).toMatchObject([{ ticket: { id } }]);
  });

  it("refuses a cursor across a gap too", async () => {
    const usher = await newKey({ scopes: ["tickets:read", "tickets:check"] });
    await buyTicket(await newKey());
    const { clock } = await threeTickets();
    const { next_cursor } = (await send("GET /events?limit=1", usher)).body.meta;
    clock.advance(31 * DAY);
    await runCron();
    expect((await send(`GET /events?cursor=${next_cursor}`, usher)).status).toBe(422);
  });

  it("never prunes an event that the webhook has yet to deliver", async () => {
    const { clock, agent, ids } = await threeTickets();
    for (const { id } of (await must("GET /events", agent)).slice(0, 2)) {
      await asAdmin("POST /webhook/skip", { event_id: id });
    }
    clock.advance(31 * DAY);
    interceptStorage((call, proceed) => (call.method === "wake" ? undefined : proceed()));
    await runCron({ WEBHOOK_URL: "http://127.0.0.1/", WEBHOOK_SECRET: btoa("x".repeat(24)) });
    expect(await ticketIdsIn(agent)).toEqual(ids.slice(1));
  });
});

it("reads no more rows for an admin who polls from a late event", async () => {
  const agent = await newKey();
  for (let bought = 0; bought < 30; bought++) await buyTicket(agent);
  const last = (await must("GET /events?limit=100", agent)).at(-1);
  for (const place of ["after", "cursor"]) {
    let rowsRead = 0;
    const { stop } = interceptStorage(async ({ target }, proceed) => {
      const results = await proceed();
      for (const { meta } of target === "d1" ? results : []) rowsRead += meta.rows_read;
      return results;
    });
    expect(await asAdmin(`GET /events?${place}=${last.id}`)).toEqual([]);
    stop();
    expect(rowsRead).toBeLessThan(20);
  }
});
