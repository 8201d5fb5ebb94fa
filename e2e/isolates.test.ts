// The deployed bundle in three real isolates, which share one database and one limiter.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildWorker } from "../bench/build.ts";
import { call, times } from "../bench/shop.ts";
import { startStage } from "../bench/stage.ts";

const LIMIT = 300;
const WINDOW_SECONDS = 15;

test("a key that is leased in several isolates never passes its limit", async () => {
  const build = buildWorker();
  const other = { ...build, storageOf: "first" };
  await using stage = await startStage({ first: build, second: other, third: other });
  const isolates = await Promise.all(["first", "second", "third"].map(stage.target));
  const policy = JSON.stringify({ limit: LIMIT, window_seconds: WINDOW_SECONDS });
  await isolates[0].db.prepare("update api_keys set rate_limit = ?").bind(policy).run();

  const calls = times(1000, () =>
    call("listOrders", {}, { expect: ["ok", "RATE_LIMIT_EXCEEDED"] }),
  );
  const started = performance.now();
  const runs = await Promise.all(isolates.map((isolate) => isolate.play(calls, { callers: 4 })));
  const seconds = (performance.now() - started) / 1000;

  const allowed = runs.flatMap(({ outcomes }) => outcomes).filter((outcome) => outcome === "ok");
  assert.ok(
    allowed.length <= LIMIT + (seconds * LIMIT) / WINDOW_SECONDS,
    `${allowed.length} passed`,
  );
  // What was lent and not used is lost, but never more than half.
  assert.ok(allowed.length >= LIMIT / 2, `Only ${allowed.length} passed`);
  assert.ok(allowed.length < 3 * calls.length, "The limit was never met");
});
