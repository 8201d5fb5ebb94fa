// The runtime ends a request whose caller has gone, and that request may be sending a group. Local
// workerd does so only across a service binding, so the callers are a Worker.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildWorker } from "../bench/build.ts";
import { someOrders } from "../bench/shop.ts";
import { startStage } from "../bench/stage.ts";

const HOP_MS = 2000;
const CALLERS = 16;

test("callers who hang up hold up no other member of their group", async () => {
  // A member whose sender had gone would wait for it for twice this time-out.
  const vars = { STORAGE_TIMEOUT_MS: "30000" };
  await using stage = await startStage({
    far: { ...buildWorker(), wrapper: "probe", hopMs: HOP_MS, vars },
  });
  const { db, play } = await stage.target("far");
  const together = { callers: CALLERS };
  await play(someOrders(CALLERS), together);

  // Most leave after the hop to the limiter, and before the one to D1 has ended.
  const orders = someOrders(CALLERS);
  const leaves = { hangUpAfterMs: 1.5 * HOP_MS, expect: ["HUNG_UP"] };
  const stays = { hangUpAfterMs: 30_000, expect: ["ok"] };
  await play(
    orders.map((order, n) => ({ ...order, ...(n % 4 === 3 ? stays : leaves) })),
    together,
  );

  await play(
    orders.map((order) => ({ ...order, expect: ["replayed"] })),
    together,
  );
  assert.equal(await db.prepare("select count(*) as n from orders").first("n"), 2 * CALLERS);
});
