import { env } from "cloudflare:workers";
import { Webhook } from "standardwebhooks";
import { expect, it, vi } from "vitest";
import { buyTicket, useTickets } from "../../support/box-office.ts";
import { runCron } from "../../support/cron.ts";
import { loseCalls } from "../../support/faults.ts";
import { deployment, must, times } from "../../support/http.ts";
import { inNode } from "../../support/in-node.ts";
import { adminKey, asAdmin, newKey, tryAsAdmin } from "../../support/keys.ts";
import { logLines } from "../../support/logs.ts";
import { backUp } from "../../support/restore.ts";
import { soon, startRunner, stopRunnerClock } from "../../support/runner.ts";

useTickets();

const WEBHOOK_SECRET = `whsec_${btoa("a secret of at least 24 bytes")}`;
const status = () => asAdmin("GET /webhook");
const byTicket = (events) => Object.groupBy(events, ({ ticket }) => ticket.id);
const delivered = async () => (await inNode("received")).map(({ body }) => JSON.parse(body));

/** Starts a receiver on loopback, and a deployment that posts to it. */
async function withReceiver(behaviours, otherSettings) {
  const port = await inNode("startReceiver", { behaviours });
  const settings = {
    WEBHOOK_URL: `http://127.0.0.1:${port}/hook`,
    WEBHOOK_SECRET,
    ...otherSettings,
  };
  const [agent, via] = [await newKey(), deployment(settings)];
  await env.DB.exec("delete from events; delete from webhook_progress");
  const runner = await startRunner({ settings });
  return {
    port,
    settings,
    via,
    agent,
    runner,
    place: () => buyTicket(agent, { via }),
    cancel: ({ data }) => must(`POST /test-tickets/${data.id}/cancel`, { key: agent.key, via }),
  };
}

/** Waits for a failure, and returns it with the seconds until the next try. */
async function failureAfter(failed_tries) {
  await soon(status).toMatchObject({ failed_tries });
  const { run_at } = (await asAdmin("GET /tasks?status=pending")).at(-1);
  return { ...(await status()).last_failure, wait: (Date.parse(run_at) - Date.now()) / 1000 };
}

async function expectAllDelivered(agent) {
  await soon(status).toMatchObject({ backlog: 0, failed_tries: 0 });
  const requests = await inNode("received");
  for (const { body, headers, path } of requests) {
    const sentAt = new Date(headers["webhook-timestamp"] * 1000);
    expect({ path, ...headers }).toMatchObject({
      path: "/hook",
      "webhook-id": JSON.parse(body).id,
      "webhook-signature": new Webhook(WEBHOOK_SECRET).sign(JSON.parse(body).id, sentAt, body),
    });
  }
  const withoutRepeats = Object.values(byTicket(await delivered())).flatMap((events) =>
    events.filter(({ id }, i) => id !== events[i - 1]?.id),
  );
  expect(byTicket(withoutRepeats)).toEqual(byTicket(await must("GET /events?limit=100", agent)));
  return requests;
}

it("posts every event once and signed, and each ticket's in order", async () => {
  const { agent, place, cancel } = await withReceiver(Array(20).fill("slow"));
  await times(25, async () => cancel(await place()));
  const requests = await expectAllDelivered(agent);
  expect(requests).toHaveLength(50);
  for (const { body, headers } of requests) new Webhook(WEBHOOK_SECRET).verify(body, headers);
});

it("outlasts a receiver that is down, failing, redirecting and silent", async () => {
  const clock = stopRunnerClock();
  const { port, agent, place } = await withReceiver([], { WEBHOOK_TIMEOUT_MS: 1000 });
  await inNode("stopReceiver");
  expect((await place()).status).toBe(201);
  const failures = [await failureAfter(1)];

  await inNode("startReceiver", { port, behaviours: ["error", "redirect", "silent"] });
  for (let tries = 2; tries <= 4; tries++) {
    await clock.advance(8);
    failures.push(await failureAfter(tries));
  }
  expect(failures).toMatchObject([
    { reason: "unreachable", status: null },
    { reason: "error_status", status: 500 },
    { reason: "redirect", status: 307 },
    { reason: "timeout", status: null },
  ]);
  await clock.advance(8);
  await expectAllDelivered(agent);
  expect(logLines.join()).not.toContain(WEBHOOK_SECRET.slice(6));
});

it("waits as Retry-After says, for a day at most, and never gives up", async () => {
  const clock = stopRunnerClock();
  const { agent, place } = await withReceiver(["busy", "busyUntil", "busyUntil"]);
  await place();
  for (const [index, wait] of [120, 86_400, 86_400].entries()) {
    expect(await failureAfter(index + 1)).toMatchObject({ wait });
    await clock.advance(wait);
  }
  expect(await expectAllDelivered(agent)).toHaveLength(4);
});

it("sends again an event whose delivery could not be recorded", async () => {
  const clock = stopRunnerClock();
  const { agent, place } = await withReceiver();
  const { stop } = loseCalls((call) =>
    call.statements?.some(({ statement }) => statement.startsWith('delete from "tasks"')),
  );
  await place();
  await failureAfter(1);
  stop();
  await clock.advance(1);
  expect(await expectAllDelivered(agent)).toHaveLength(2);
});

it("makes up for a lost wake at the next cron", async () => {
  const { agent, place, settings } = await withReceiver();
  const { stop } = loseCalls((call) => call.method === "wake");
  expect((await place()).status).toBe(201);
  stop();
  expect(await inNode("received")).toEqual([]);
  await runCron(settings);
  await expectAllDelivered(agent);
});

it("lets a refused event hold up only its own ticket's, until it is skipped", async () => {
  stopRunnerClock();
  const { agent, place, cancel, via } = await withReceiver(["error"]);
  const first = await place();
  await failureAfter(1);
  await cancel(first);
  await place();
  const [stuck, behind, other] = await must("GET /events", agent);
  await soon(delivered).toEqual([stuck, other]);
  const skip = (event_id) => tryAsAdmin("POST /webhook/skip", { event_id }, { via });

  await soon(async () => must("GET /webhook", { key: await adminKey(), via })).toMatchObject({
    enabled: true,
    backlog: 2,
    next_event_id: stuck.id,
  });
  expect((await skip("evt_none")).status).toBe(404);
  expect((await skip(behind.id)).body.detail).toContain("waiting behind an older one");
  expect((await skip(stuck.id)).data).toEqual(stuck);
  expect(await expectAllDelivered(agent)).toHaveLength(3);
  expect((await skip(stuck.id)).body.detail).toContain("already delivered or skipped");
});

it("delivers every later event when a restore overtakes a delivery", async () => {
  const { agent, place } = await withReceiver();
  const restore = await backUp();
  const realFetch = fetch;
  let restored;
  vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    if (String(url).endsWith("/hook") && !restored) {
      await restore();
      restored = true;
    }
    return realFetch(url, init);
  });
  await place();
  await soon(delivered).toHaveLength(1);

  await times(3, place);
  const events = await must("GET /events", agent);
  expect(events).toHaveLength(3);
  await soon(async () => byTicket((await delivered()).slice(1))).toEqual(byTicket(events));
});

it.each([
  ["", undefined],
  ["user:secret@", "user:secret"],
  ["user:p%40ss%3A%C3%A4@", "user:p@ss:ä"],
  ["user:100%@", "user:100%"],
  ["token@", "token:"],
])("names itself, and sends a URL's %j as Basic credentials", async (userInfo, credentials) => {
  const { agent, place, settings, runner } = await withReceiver();
  runner.changeSettings({ WEBHOOK_URL: settings.WEBHOOK_URL.replace("//", `//${userInfo}`) });
  await place();
  const [{ headers }] = await expectAllDelivered(agent);
  expect(headers["user-agent"]).toMatch(/webhook/);
  expect(headers.authorization).toBe(
    credentials && `Basic ${new TextEncoder().encode(credentials).toBase64()}`,
  );
});
