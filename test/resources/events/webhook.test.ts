import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { runCron } from "../../support/cron.ts";
import { loseCalls } from "../../support/faults.ts";
import { deployment, must, times } from "../../support/http.ts";
import { inNode } from "../../support/in-node.ts";
import { adminKey, asAdmin, newKey, tryAsAdmin } from "../../support/keys.ts";
import { logLines } from "../../support/logs.ts";
import { backUp } from "../../support/restore.ts";
import { newProduct, order } from "../../support/shop.ts";

const WEBHOOK_SECRET = `whsec_${btoa("a secret of at least 24 bytes")}`;
const inSender = (action) => runInDurableObject(env.WEBHOOK.getByName("sender"), action);
const status = () => asAdmin("GET /webhook");
const soon = (read) => expect.poll(read, { interval: 10, timeout: 10_000 });

/** Starts a receiver on loopback, and a deployment that posts to it. */
async function shopWithReceiver(behaviours, otherSettings) {
  const port = await inNode("startReceiver", { behaviours });
  const settings = {
    WEBHOOK_URL: `http://127.0.0.1:${port}/hook`,
    WEBHOOK_SECRET,
    ...otherSettings,
  };
  await inSender((sender) => {
    sender.env = { ...env, ...settings };
  });
  const [buyer, mug, via] = [await newKey(), await newProduct(), deployment(settings)];
  return { port, settings, via, buyer, place: () => order(buyer, mug, { via }) };
}

/** Waits for a failure and its backoff, which it returns, and then moves the alarm's clock on. */
async function endBackoffAfter(failed_tries) {
  await soon(status).toMatchObject({ failed_tries });
  await soon(() => inSender((_, { storage }) => storage.getAlarm())).not.toBeNull();
  const { last_failure } = await status();
  const alarm = await inSender(async (_, { storage }) => {
    const at = await storage.getAlarm();
    await storage.setAlarm(Date.now());
    return at;
  });
  return { ...last_failure, waited: alarm - Date.parse(last_failure.at) };
}

async function expectAllDelivered(buyer) {
  await soon(status).toMatchObject({ backlog: 0, failed_tries: 0 });
  const requests = await inNode("received");
  const verified = requests.map(({ body, headers }) =>
    new Webhook(WEBHOOK_SECRET).verify(body, headers),
  );
  expect(requests.map(({ headers }) => headers["webhook-id"])).toEqual(
    verified.map(({ id }) => id),
  );
  expect(new Set(requests.map(({ path }) => path))).toEqual(new Set(["/hook"]));

  const withoutRepeats = verified.filter(({ id }, i) => id !== verified[i - 1]?.id);
  expect(withoutRepeats).toEqual(await must("GET /events?limit=100", buyer));
  return requests;
}

beforeEach(() => env.DB.exec("delete from events; delete from webhook_progress"));
afterEach(async () => {
  await inSender((_, { storage }) => storage.deleteAlarm());
  await evictDurableObject(env.WEBHOOK.getByName("sender"));
});

it("posts every event once, in order and signed, through a slow start", async () => {
  const { buyer, place } = await shopWithReceiver(["slow", "slow"]);
  await times(45, place);
  expect(await expectAllDelivered(buyer)).toHaveLength(45);
});

it("outlasts a receiver that is down, failing, redirecting and silent, without holding up orders", async () => {
  const { port, buyer, place } = await shopWithReceiver([], { WEBHOOK_TIMEOUT_MS: 1000 });
  // From the fourth failure on, the waits are too long to end by themselves during this test.
  await env.DB.exec("insert into webhook_progress (id, failures) values (1, 4)");
  await inNode("stopReceiver");

  await place();
  await soon(status).toMatchObject({ failed_tries: 5 });
  expect((await place()).status).toBe(201);
  expect(await status()).toMatchObject({ backlog: 2, failed_tries: 5 });

  await inNode("startReceiver", {
    port,
    behaviours: ["error", "redirect", "silent", "error", "error"],
  });
  const failures = [];
  for (let tries = 5; tries <= 10; tries++) failures.push(await endBackoffAfter(tries));
  expect(failures.slice(0, 4)).toMatchObject([
    { reason: "unreachable", status: null },
    { reason: "error_status", status: 500 },
    { reason: "redirect", status: 307 },
    { reason: "timeout", status: null },
  ]);
  const doublings = failures.map(({ waited }) => Math.floor(waited / 16_000));
  expect(doublings).toEqual([1, 2, 4, 8, 16, 18]);

  await expectAllDelivered(buyer);
  expect(logLines.join()).not.toContain(WEBHOOK_SECRET.slice(6));
});

it("sends again an event whose delivery could not be recorded", async () => {
  const { buyer, place } = await shopWithReceiver();
  const { stop } = loseCalls((call) =>
    /^insert into "webhook_progress"/.test(call.statements?.[0].statement),
  );
  await place();
  await soon(() => logLines.join()).toContain('"job":"webhook"');
  stop();
  await soon(() => inSender((_, { storage }) => storage.getAlarm())).not.toBeNull();
  await inSender((_, { storage }) => storage.setAlarm(Date.now()));
  expect(await expectAllDelivered(buyer)).toHaveLength(2);
});

it("makes up for a lost wake at the next cron", async () => {
  const { buyer, place, settings } = await shopWithReceiver();
  const { stop } = loseCalls((call) => call.method === "wake");
  expect((await place()).status).toBe(201);
  stop();
  expect(await inNode("received")).toEqual([]);
  await runCron(settings);
  await expectAllDelivered(buyer);
});

it("skips only the event that holds up the rest, and goes on at once", async () => {
  const { buyer, place, via } = await shopWithReceiver(["error"]);
  await env.DB.exec("insert into webhook_progress (id, failures) values (1, 9)");
  await place();
  await soon(status).toMatchObject({ failed_tries: 10 });
  await place();
  const [stuck, behind] = await must("GET /events", buyer);
  const skip = (event_id) => tryAsAdmin("POST /webhook/skip", { event_id }, { via });

  expect(await must("GET /webhook", { key: await adminKey(), via })).toMatchObject({
    enabled: true,
    next_event_id: stuck.id,
  });
  expect((await skip("evt_none")).status).toBe(404);
  expect((await skip(behind.id)).body.detail).toContain("waiting behind an older one");
  expect((await skip(stuck.id)).data).toEqual(stuck);
  expect((await expectAllDelivered(buyer)).map(({ behaviour }) => behaviour)).toEqual([
    "error",
    "ok",
  ]);
  expect((await skip(stuck.id)).body.detail).toContain("already delivered or skipped");
});

it("delivers every later event when a restore overtakes a delivery", async () => {
  const { buyer, place } = await shopWithReceiver();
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
  await soon(() => inNode("received")).toHaveLength(1);

  await times(3, place);
  const delivered = async () => (await inNode("received")).map(({ body }) => JSON.parse(body));
  const events = await must("GET /events", buyer);
  expect(events).toHaveLength(3);
  await soon(async () => (await delivered()).slice(1)).toEqual(events);
});

it.each([
  ["", undefined],
  ["shop:secret@", "shop:secret"],
  ["shop:p%40ss%3A%C3%A4@", "shop:p@ss:ä"],
  ["shop:100%@", "shop:100%"],
  ["token@", "token:"],
])("names itself, and sends a URL's %j as Basic credentials", async (userInfo, credentials) => {
  const { buyer, place, settings } = await shopWithReceiver();
  await inSender((sender) => {
    const WEBHOOK_URL = settings.WEBHOOK_URL.replace("//", `//${userInfo}`);
    sender.env = { ...sender.env, WEBHOOK_URL };
  });
  await place();
  const [{ headers }] = await expectAllDelivered(buyer);
  expect(headers["user-agent"]).toMatch(/webhook/);
  expect(headers.authorization).toBe(
    credentials && `Basic ${new TextEncoder().encode(credentials).toBase64()}`,
  );
});
