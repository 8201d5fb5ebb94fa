// What ordinary code costs: one write as a plan, as two handlers, and on the usual stack.
import assert from "node:assert/strict";
import { type Build, bundle } from "../build.ts";
import type { Call } from "../calls.ts";
import { interleave, median, met, printTable, ratios, spread, verdict } from "../report.ts";
import { buyer, call, productId, times } from "../shop.ts";
import { type Contender, startStage, type Target } from "../stage.ts";

const WAYS = {
  plan: { worker: "ours", path: "/with-plan" },
  "handler, no read": { worker: "ours", path: "/without-read" },
  "handler, one read": { worker: "ours", path: "/with-read" },
  "usual stack, one read": { worker: "usual", path: "/with-read" },
};
type Way = keyof typeof WAYS;
const NAMES = Object.keys(WAYS) as Way[];

const CALLERS = 32;
const HOP_MS = 10;

export async function handlers(build: Build): Promise<void> {
  const rate = await race(build, {}, { count: 256, rounds: 12 }, async (target, calls) => {
    const { totalMs } = await target.play(calls, { callers: CALLERS });
    return (calls.length / totalMs) * 1000;
  });
  const probed = { wrapper: "probe" as const, hopMs: HOP_MS };
  const few = { count: 16, rounds: 5 };
  const latency = await race(build, probed, few, async (target, calls) =>
    median((await target.play(calls)).eachMs),
  );
  const trips = await race(build, { wrapper: "probe" }, few, async (target, calls) => {
    await target.usage();
    await target.play(calls);
    const { d1Calls, objectCalls } = await target.usage();
    return (d1Calls + objectCalls) / calls.length;
  });

  printTable(
    "Handlers",
    ["way", `writes a second, ${CALLERS} callers`, `p50 in ms, ${HOP_MS} ms a hop`, "trips"],
    NAMES.map((way) => [way, spread(rate[way], 0), spread(latency[way], 0), median(trips[way])]),
  );
  const extra = (way: Way): number => Math.round(median(trips[way]) - median(trips.plan));
  const gain = ratios(rate["handler, one read"], rate["usual stack, one read"]);
  console.log(`
No read is no trip more than a plan: ${met(extra("handler, no read") === 0)}.
One read is one trip more: ${met(extra("handler, one read") === 1)}.
With one read, throughput is ${spread(gain)} times the usual stack's. Target 1 (aim 2): ${verdict(median(gain), { target: 1, aim: 2 })}.`);
}

async function race(
  build: Build,
  setUp: Partial<Contender>,
  { count, rounds }: { count: number; rounds: number },
  measure: (target: Target, calls: Call[]) => Promise<number>,
): Promise<Record<Way, number[]>> {
  await using stage = await startStage({
    ours: { ...build, ...setUp, code: bundle("handlers") },
    usual: { ...build, ...setUp, code: bundle("usual-stack") },
  });
  let price = 500_000;
  return await interleave(NAMES, { warmUp: 3, rounds }, async (way) => {
    const target = await stage.target(WAYS[way].worker);
    const overrides = { id: way, route: `POST ${WAYS[way].path}`, status: 200 };
    price++;
    const calls = times(count, (index) =>
      call(
        "createOrder",
        { product_id: productId(index), price },
        { ...overrides, apiKey: buyer(index) },
      ),
    );
    const sample = await measure(target, calls);
    const repriced = target.db.prepare("select count(*) as n from products where price = ?");
    assert.equal(await repriced.bind(price).first("n"), count, `${way} left work undone`);
    return sample;
  });
}
