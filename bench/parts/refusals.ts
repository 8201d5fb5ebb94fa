// What it costs in storage calls to turn a caller away.
import { newSecret } from "../../src/core/access/secret.ts";
import type { Build } from "../build.ts";
import type { Call } from "../calls.ts";
import { met, printTable, type Row } from "../report.ts";
import { basket, call, times } from "../shop.ts";
import { startStage } from "../stage.ts";

const REPEATS = 50;

const order = (apiKey: string, ...expect: string[]): Call =>
  call("createOrder", basket(1), { apiKey, expect });

/** After some tries, the address is refused in the key's place. */
const asStranger = (apiKey: string): Call =>
  order(apiKey, "UNAUTHENTICATED", "RATE_LIMIT_EXCEEDED");

export async function refusals(build: Build): Promise<void> {
  const rows: Row[] = [];
  for (const via of ["HTTP", "MCP 2026-07-28"] as const) {
    await using stage = await startStage({ ours: { ...build, wrapper: "probe" } });
    const target = await stage.target("ours");
    async function count(name: string, calls: Call[], { mustBeFree = true } = {}): Promise<void> {
      await target.usage();
      const { totalMs } = await target.play(calls, { via });
      const { d1Calls, objectCalls } = await target.usage();
      const result = mustBeFree ? met(d1Calls + objectCalls === 0) : "";
      rows.push([name, via, calls.length, totalMs, d1Calls, objectCalls, result]);
    }

    const oneADay = { limit: 1, window_seconds: 86_400 };
    const { lastData } = await target.play([
      call("createApiKey", {
        id: "acct_0",
        name: "Slow",
        scopes: ["orders:write"],
        rate_limit: oneADay,
      }),
    ]);
    const secret = String(lastData?.secret);
    const refused = order(secret, "RATE_LIMIT_EXCEEDED");

    await count("a new key's first order", [order(secret, "ok")], { mustBeFree: false });
    await count("its first 429", [refused], { mustBeFree: false });
    await count(
      "repeats within a second",
      times(REPEATS, () => refused),
    );
    await count(
      "junk keys",
      times(REPEATS, (index) => asStranger(`junk-${index}`)),
    );
    await count(
      "well-formed unknown keys",
      times(REPEATS, () => asStranger(newSecret())),
      { mustBeFree: false },
    );
  }
  printTable(
    "Refusals",
    ["case", "over", "requests", "ms in all", "D1 calls", "Durable Object calls", "target: none"],
    rows,
  );
}
