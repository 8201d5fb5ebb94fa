// How fast events go out to a slow receiver, and what the webhook costs the caller.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Build } from "../build.ts";
import { interleave, median, met, printTable, ratios, spread } from "../report.ts";
import { get, someOrders } from "../shop.ts";
import { startStage } from "../stage.ts";

const RECEIVER_MS = 100;
const HOP_MS = 10;
const EVENTS = 1000;
const ROUNDS = 3;

export async function webhook(build: Build): Promise<void> {
  await using receiver = await startReceiver();
  const { rates, mostConnections } = await drainBacklogs(build, receiver);

  const probed = { ...build, wrapper: "probe" as const, hopMs: HOP_MS };
  await using stage = await startStage({ off: probed, on: { ...probed, vars: receiver.vars } });
  const ms = await interleave(["off", "on"], { warmUp: 2, rounds: 8 }, async (name) =>
    median((await (await stage.target(name)).play(someOrders(16))).eachMs),
  );
  assert(receiver.ids.size > ROUNDS * EVENTS, "The webhook was not on");
  const slowdown = ratios(ms.on, ms.off);

  printTable(
    "The webhook",
    ["measure", "figure", "target", ""],
    [
      [
        `events a second, ${RECEIVER_MS} ms receiver`,
        spread(rates, 0),
        100,
        met(median(rates) >= 100),
      ],
      ["most connections from one object", mostConnections, 6, met(mostConnections <= 6)],
      [`a lone order's p50 in ms, ${HOP_MS} ms a hop, webhook off`, spread(ms.off, 0), "", ""],
      ["the same, webhook on", spread(ms.on, 0), "", ""],
      ["on ÷ off", spread(slowdown), 1.2, met(median(slowdown) <= 1.2)],
    ],
  );
}

/** Orders are placed with the webhook off, so that only their delivery is timed. */
async function drainBacklogs(build: Build, { vars, ids }: Receiver) {
  await using stage = await startStage({
    on: { ...build, wrapper: "probe", vars },
    off: { ...build, storageOf: "on" },
  });
  const [on, off] = [await stage.target("on"), await stage.target("off")];
  const rates: number[] = [];
  for (let round = 1; round <= ROUNDS; round++) {
    // An alarm that is left from the last round would start on the backlog early.
    if (round > 1) await sleep(6000);
    await off.play(someOrders(EVENTS), { callers: 16 });
    const [started, before] = [performance.now(), ids.size];
    await on.play([get("/probe/cron")]);
    while (ids.size < round * EVENTS) {
      assert(performance.now() - started < 120_000, "The events did not all arrive");
      await sleep(10);
    }
    rates.push(((ids.size - before) / (performance.now() - started)) * 1000);
  }
  const { mostConnections } = await on.usage();
  assert(mostConnections > 0, "The probe saw no connection");
  return { rates, mostConnections };
}

type Receiver = Awaited<ReturnType<typeof startReceiver>>;

async function startReceiver() {
  const ids = new Set<unknown>();
  const server = createServer(async (request, response) => {
    request.resume();
    await sleep(RECEIVER_MS);
    ids.add(request.headers["webhook-id"]);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    ids,
    vars: { WEBHOOK_URL: `http://127.0.0.1:${port}/`, WEBHOOK_SECRET: "a".repeat(32) },
    [Symbol.asyncDispose]: async () => server.close().closeAllConnections(),
  };
}
