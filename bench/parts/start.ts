// The bundle's size, and the first requests of a fresh isolate.
import { gzipSync } from "node:zlib";
import type { Build } from "../build.ts";
import type { Call, Interface } from "../calls.ts";
import { median, met, printTable, type Row, spread } from "../report.ts";
import { basket, call, get, listTools, times } from "../shop.ts";
import { type Contender, startStage } from "../stage.ts";

const START_LIMIT_MS = 1000;
const FREE_CPU_MS = 10;
const ISOLATES = 5;
const WARM_CALLS = 50;

export const load = get("/load");

const FIRST_REQUESTS: [string, Interface, () => Call][] = [
  ["/openapi.json", "HTTP", () => get("/openapi.json")],
  ["tools/list", "MCP 2026-07-28", () => listTools],
  ["an order", "HTTP", () => call("createOrder", basket(1))],
  ["an order over MCP", "MCP 2026-07-28", () => call("createOrder", basket(1))],
];

export async function start(build: Build): Promise<void> {
  const [minified, gzipped] = [
    Buffer.byteLength(build.code) / 1024,
    gzipSync(build.code).length / 1024,
  ];
  console.log(`\nThe bundle is ${minified.toFixed(0)} KiB, and ${gzipped.toFixed(0)} KiB gzipped.`);

  // Storage is another Worker's and already warm, so that only the isolate is cold.
  const fresh: Contender = { ...build, wrapper: "unloaded", storageOf: "warm" };
  const names = times(ISOLATES, (index) => `fresh${index}`);
  const loads: number[] = [];
  const rows: Row[] = [];
  for (const [name, via, request] of FIRST_REQUESTS) {
    await using stage = await startStage({
      warm: build,
      ...Object.fromEntries(names.map((name) => [name, fresh])),
    });
    const warm = await stage.target("warm");
    await warm.play(times(WARM_CALLS, request), { via });
    const { totalMs } = await warm.play(times(WARM_CALLS, request), { via });

    const [first, second] = [[] as number[], [] as number[]];
    for (const isolate of names) {
      const target = await stage.target(isolate);
      loads.push((await target.play([load])).totalMs);
      for (const samples of [first, second])
        samples.push((await target.play([request()], { via })).totalMs);
    }
    rows.push([
      name,
      spread(first, 0),
      spread(second, 0),
      (totalMs / WARM_CALLS).toFixed(1),
      FREE_CPU_MS,
      met(median(first) <= FREE_CPU_MS),
    ]);
  }
  printTable(
    "A fresh isolate, in ms on the clock (storage and the caller included, so more than its CPU time)",
    ["request", "first", "second", "warm", "limit", ""],
    [
      [
        "loading the bundle",
        spread(loads, 0),
        "",
        "",
        START_LIMIT_MS,
        met(median(loads) <= START_LIMIT_MS),
      ],
      ...rows,
    ],
  );
}
