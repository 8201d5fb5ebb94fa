// Every case over every interface, one caller at a time.
import type { Build } from "../build.ts";
import { INTERFACES, type Interface } from "../calls.ts";
import { type Case, cases, fillPages } from "../cases.ts";
import { interleave, median, printRow, printTable, ratios, spread, verdict } from "../report.ts";
import { call, listTools, times } from "../shop.ts";
import { startStage } from "../stage.ts";

const MCP = INTERFACES.filter((via) => via.startsWith("MCP"));
const BARS = { target: 2, aim: 1.3 };
const ROUNDS = { warmUp: 2, rounds: 20 };
const CALLS = 16;

export async function operations(build: Build): Promise<void> {
  await using stage = await startStage({ ours: build });
  const target = await stage.target("ours");
  await fillPages(target);
  // Each interface's own code is compiled to its best before any case is timed.
  for (const via of INTERFACES)
    await target.play(
      times(1000, () => call("getMe")),
      { via },
    );

  const time = (prepare: Case, interfaces: readonly Interface[]) =>
    interleave(interfaces, ROUNDS, async (via) => {
      const { totalMs, eachMs } = await target.play(await prepare(target, CALLS), { via });
      return totalMs / eachMs.length;
    });

  printTable("Operations, in ms a call", [
    "case",
    ...INTERFACES,
    ...MCP.map((via) => `${via} ÷ HTTP`),
    `target ${BARS.target} (aim ${BARS.aim})`,
  ]);
  for (const [name, prepare] of Object.entries(cases)) {
    const ms = await time(prepare, INTERFACES);
    const overHttp = MCP.map((via) => ratios(ms[via], ms.HTTP));
    printRow([
      name,
      ...INTERFACES.map((via) => median(ms[via]).toFixed(2)),
      ...overHttp.map((samples) => spread(samples)),
      verdict(Math.max(...overHttp.map(median)), BARS),
    ]);
  }
  const listing = await time(async (_, count) => times(count, () => listTools), MCP);
  printRow([
    "tools/list",
    "",
    ...MCP.map((via) => median(listing[via]).toFixed(2)),
    "",
    "",
    "",
    "",
  ]);
}
