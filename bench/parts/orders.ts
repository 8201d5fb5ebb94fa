// POST /orders beside two references that do the same business work.
import assert from "node:assert/strict";
import { type Build, bundle } from "../build.ts";
import type { Call } from "../calls.ts";
import { interleave, median, printTable, type Row, ratios, spread, verdict } from "../report.ts";
import { basket, buyer, call, STOCK, someOrders } from "../shop.ts";
import { type Contender, startStage, type Target } from "../stage.ts";

const STACKS = ["ours", "usual", "bare"] as const;
type Stack = (typeof STACKS)[number];

const CALLERS = 32;
const HOP_MS = 10;

interface Race {
  orders: number;
  warmUp: number;
  rounds: number;
  setUp?: Partial<Contender>;
  measure(target: Target, calls: Call[]): Promise<number>;
}

export async function orders(build: Build): Promise<void> {
  const load = { orders: 256, warmUp: 3, rounds: 31 };
  const perSecond = ({ totalMs }: { totalMs: number }): number => (load.orders / totalMs) * 1000;
  const inside = await race(build, {
    ...load,
    measure: (target, calls) => target.play(calls, { callers: CALLERS }).then(perSecond),
  });
  const socket = await race(build, {
    ...load,
    measure: (target, calls) => target.playOverSocket(calls, CALLERS).then(perSecond),
  });
  const latency = await race(build, {
    orders: 24,
    warmUp: 2,
    rounds: 6,
    setUp: { wrapper: "probe", hopMs: HOP_MS },
    measure: async (target, calls) =>
      median((await target.play(calls.map((order) => ({ ...order, apiKey: buyer(0) })))).eachMs),
  });

  const row = (
    name: string,
    samples: Record<Stack, number[]>,
    gain: number[],
    bars?: { target: number; aim: number },
  ): Row => [
    name,
    ...STACKS.map((stack) => spread(samples[stack], 0)),
    spread(gain),
    ...(bars ? [`${bars.target} (${bars.aim})`, verdict(median(gain), bars)] : ["", ""]),
  ];
  printTable(
    "Orders",
    ["measure", "ours", "usual stack", "bare write", "times better than usual", "target (aim)", ""],
    [
      row(`orders a second, ${CALLERS} callers`, inside, ratios(inside.ours, inside.usual), {
        target: 3.5,
        aim: 4.5,
      }),
      row("the same over a socket", socket, ratios(socket.ours, socket.usual)),
      row(
        `p50 in ms, one busy key, ${HOP_MS} ms a hop`,
        latency,
        ratios(latency.usual, latency.ours),
        { target: 4.5, aim: 5.5 },
      ),
    ],
  );
  const limit = spread(ratios(inside.bare, inside.usual));
  console.log(`\nThe bare write's throughput is ${limit} times the usual stack's.`);
}

async function race(
  build: Build,
  { setUp, measure, ...size }: Race,
): Promise<Record<Stack, number[]>> {
  await using stage = await startStage({
    ours: { ...build, ...setUp },
    usual: { ...build, ...setUp, code: bundle("usual-stack") },
    bare: { ...build, ...setUp, code: bundle("bare-write") },
  });
  const samples = await interleave(STACKS, size, async (stack) =>
    measure(await stage.target(stack), someOrders(size.orders)),
  );

  const audits = [];
  for (const stack of STACKS) {
    audits.push(await audit(await stage.target(stack), size.orders * (size.warmUp + size.rounds)));
  }
  for (const other of audits) assert.deepEqual(other, audits[0], "The stacks did different work");
  return samples;
}

/** Checks that a stack made exactly the orders asked for, and gives what all must agree on. */
async function audit(target: Target, asked: number): Promise<object> {
  const totals = await target.db
    .prepare(
      `select count(*) as orders, sum(quantity) as units, sum(total) as total,
         (select count(*) from events) as events,
         (select sum(${STOCK} - stock) from products) as taken,
         (select sum(amount) from daily_spend) as spent
       from orders`,
    )
    .first();
  const { units, total } = totals ?? {};
  assert.deepEqual(totals, {
    orders: asked,
    events: asked,
    units,
    taken: units,
    total,
    spent: total,
  });

  const { lastData } = await target.play([call("createOrder", basket(3))]);
  return { totals, answer: { ...lastData, id: "", created_at: "", updated_at: "" } };
}
