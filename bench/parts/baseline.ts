// This code beside release 0.1.0, where a gain in one place could be a loss in another.
import { scheduler } from "node:timers/promises";
import { type Build, buildCommit } from "../build.ts";
import type { Call } from "../calls.ts";
import { interleave, median, met, printTable, type Row, ratios, spread } from "../report.ts";
import { basket, buyer, call, someOrders, times } from "../shop.ts";
import { type Contender, startStage, type Target } from "../stage.ts";
import { load } from "./start.ts";

const RELEASE = "523e618";
const SIDES = ["ours", "released"] as const;
type Side = (typeof SIDES)[number];
type Builds = Record<Side, Build>;
type Samples = Record<Side, number[]>;

/** An idle Durable Object loses its memory after 10 s. */
const EVICTION_MS = 12_000;

export async function baseline(build: Build): Promise<void> {
  const builds = { ours: build, released: buildCommit(RELEASE) };
  const row = (
    name: string,
    samples: Samples,
    target: string,
    isMet: (ratio: number) => boolean,
  ): Row => {
    const ratio = ratios(samples.ours, samples.released);
    return [
      name,
      spread(samples.ours, 0),
      spread(samples.released, 0),
      spread(ratio),
      target,
      met(isMet(median(ratio))),
    ];
  };
  const { trips, rowsWritten } = await costsOfAnOrder(builds);
  printTable(
    "Against release 0.1.0",
    ["measure", "ours", "0.1.0", "ratio", "target", ""],
    [
      row(
        "orders a second, one call in ten refused or replayed",
        await withRefusals(builds),
        "0.95 or more",
        (ratio) => ratio >= 0.95,
      ),
      row(
        "p50 in ms, 8 callers at the default rate, 50 ms a hop",
        await farAway(builds),
        "1.1 or less",
        (ratio) => ratio <= 1.1,
      ),
      row(
        "a fresh isolate's load and first order, in ms",
        await coldStart(builds),
        "0.85 or less",
        (ratio) => ratio <= 0.85,
      ),
      [
        "trips of an order whose limiter was evicted",
        trips.ours,
        trips.released,
        "",
        2,
        met(trips.ours <= 2),
      ],
      [
        "rows written by an order",
        rowsWritten.ours,
        rowsWritten.released,
        "",
        "15 or fewer",
        met(rowsWritten.ours <= 15),
      ],
    ],
  );
}

const stageOf = ({ ours, released }: Builds, setUp?: Partial<Contender>) =>
  startStage({ ours: { ...ours, ...setUp }, released: { ...released, ...setUp } });

const useDefaultRate = ({ db }: Target): Promise<unknown> =>
  db.prepare("update api_keys set rate_limit = null").run();

async function withRefusals(builds: Builds): Promise<Samples> {
  await using stage = await stageOf(builds);
  const repeated = call("createOrder", basket(1), { expect: ["ok", "replayed"] });
  const refused = call(
    "createOrder",
    { ...basket(1), max_total: 1 },
    { expect: ["MAX_TOTAL_EXCEEDED"] },
  );
  const mixed = (order: Call, index: number): Call =>
    index % 10 > 0 ? order : index % 20 > 0 ? repeated : refused;
  return await interleave(SIDES, { warmUp: 3, rounds: 15 }, async (side) => {
    const calls = someOrders(256).map(mixed);
    const { totalMs } = await (await stage.target(side)).play(calls, { callers: 32 });
    return (calls.length / totalMs) * 1000;
  });
}

async function farAway(builds: Builds): Promise<Samples> {
  await using stage = await stageOf(builds, { wrapper: "probe", hopMs: 50 });
  for (const side of SIDES) await useDefaultRate(await stage.target(side));
  // Each of the 8 keys stays within its burst of 60.
  return await interleave(SIDES, { warmUp: 2, rounds: 8 }, async (side) =>
    median((await (await stage.target(side)).play(someOrders(48), { callers: 8 })).eachMs),
  );
}

async function coldStart(builds: Builds): Promise<Samples> {
  const rounds = 61;
  // Storage is another Worker's and already warm, so that only the isolate is cold.
  const fresh = SIDES.flatMap((side) =>
    times(rounds, (n) => [
      `${side}${n}`,
      { ...builds[side], wrapper: "unloaded", storageOf: side },
    ]),
  );
  await using stage = await startStage({ ...builds, ...Object.fromEntries(fresh) });
  for (const side of SIDES) await (await stage.target(side)).play(someOrders(64));
  const used = { ours: 0, released: 0 };
  return await interleave(SIDES, { warmUp: 0, rounds }, async (side) => {
    const target = await stage.target(`${side}${used[side]++}`);
    return (await target.play([load, call("createOrder", basket(1))])).totalMs;
  });
}

async function costsOfAnOrder(
  builds: Builds,
): Promise<Record<"trips" | "rowsWritten", Record<Side, number>>> {
  await using stage = await stageOf(builds, { wrapper: "probe" });
  const order = (): Call[] => [call("createOrder", basket(1), { apiKey: buyer(1) })];
  for (const side of SIDES) {
    const target = await stage.target(side);
    await useDefaultRate(target);
    await target.play(order());
    await target.usage();
  }
  await scheduler.wait(EVICTION_MS);

  const costs = { trips: { ours: 0, released: 0 }, rowsWritten: { ours: 0, released: 0 } };
  for (const side of SIDES) {
    const target = await stage.target(side);
    await target.play(order());
    const { d1Calls, objectCalls, rowsWritten } = await target.usage();
    costs.trips[side] = d1Calls + objectCalls;
    costs.rowsWritten[side] = rowsWritten;
  }
  return costs;
}
