import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient } from "../client/index.ts";
import { copyProject } from "./support/copy-project.ts";
import { startDevServer } from "./support/dev-server.ts";

const LANES = 10;
const PER_LANE = 20;

/** Each write asks for one call to `url`, whose completion records an event. */
const resourceCalling = (url) => `
import * as z from "zod";
import { defineEvent, defineResource, defineTask, defineWrite, fields, integer, newId } from "#core";

const Errand = z.object({ id: z.string(), lane: z.int(), step: z.int() });
const asked = defineEvent("errand.asked", Errand);
const done = defineEvent("errand.done", Errand);

const runErrand = defineTask({
  id: "runErrand",
  input: Errand,
  async run({ input, idempotencyKey }) {
    await fetch("${url}", { method: "POST", body: JSON.stringify({ ...input, idempotencyKey }) });
  },
  onResult: ({ input }) => ({ writes: [done.record(input)] }),
});

const number = integer("A number", { min: 0, max: 100 });
const askErrand = defineWrite({
  id: "askErrand",
  route: "POST /errands",
  scope: "admin",
  summary: "Ask for an errand",
  description: "Call this to ask for an errand.",
  input: fields({ lane: number, step: number }),
  output: Errand,
  handler({ input }) {
    const errand = { id: newId("errand"), ...input };
    const writes = [asked.record(errand), runErrand.enqueue(errand, { lane: "lane " + input.lane })];
    return { writes, data: errand };
  },
});

export const errands = defineResource({
  operations: [askErrand],
  tasks: [runErrand],
  events: [asked, done],
});`;

function projectCalling(url) {
  const project = copyProject();
  writeFileSync(join(project, "src/errands.ts"), resourceCalling(url));
  const app = join(project, "src/app.ts");
  const listed = readFileSync(app, "utf8").replace("resources: [", "resources: [errands, ");
  writeFileSync(app, `import { errands } from "./errands.ts";\n${listed}`);
  return project;
}

test("a server killed in the middle of 200 tasks finishes each once, under its key", async (t) => {
  const calls = [];
  let crash;
  const service = createServer(async (request, response) => {
    // The crash comes between this call and its commit.
    if (calls.push(await json(request)) === 50) crash = crashAndRestart();
    else response.end();
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  t.after(() => service.close().closeAllConnections());

  const project = projectCalling(`http://127.0.0.1:${service.address().port}/`);
  let server = await startDevServer({ project });
  t.after(() => server.stop());
  const { url, state, keys } = server;
  async function crashAndRestart() {
    await server.kill();
    server = await startDevServer({ project, state, port: Number(new URL(url).port) });
  }

  const patience = { maxTries: 50, callTimeoutMs: 200_000 };
  const client = createClient({ baseUrl: url, apiKey: keys.admin, ...patience });
  const all = (route, input) => Array.fromAsync(client.list(route, { ...input, limit: 100 }));
  const steps = [...Array(PER_LANE).keys()];
  const lanes = [...Array(LANES).keys()];
  await Promise.all(
    lanes.map(async (lane) => {
      for (const step of steps) await client.call("POST /errands", { lane, step });
    }),
  );
  for (let tries = 0; tries < 120; tries++) {
    await crash;
    if ((await all("GET /tasks", { status: "pending" })).length === 0) break;
    await sleep(500);
  }

  const events = await all("GET /events");
  const errandsOf = (type) => events.filter((event) => event.type === type).map((e) => e.errand);
  for (const lane of lanes) {
    const inLane = (type) => errandsOf(type).filter((errand) => errand.lane === lane);
    assert.deepEqual(
      inLane("errand.asked").map(({ step }) => step),
      steps,
    );
    assert.deepEqual(inLane("errand.done"), inLane("errand.asked"));
  }
  const idsOf = (errands) => new Set(errands.map(({ id }) => id));
  assert.deepEqual(idsOf(calls), idsOf(errandsOf("errand.asked")));
  const pairs = new Set(calls.map(({ id, idempotencyKey }) => `${id} ${idempotencyKey}`));
  assert.equal(pairs.size, LANES * PER_LANE);
  assert.ok(calls.length > LANES * PER_LANE, "The crash missed the tasks");
});
