import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { copyProject } from "./support/copy-project.ts";
import { startDevServer } from "./support/dev-server.ts";
import { runPrintedCurl } from "./support/printed-curl.ts";
import { mustRun, run, temporaryFolder } from "./support/processes.ts";
import { startReceiver } from "./support/receiver.ts";

async function call(server, key, path, body) {
  const response = await fetch(`${server.url}${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${key}`, "Idempotency-Key": crypto.randomUUID() },
    body: JSON.stringify(body),
  });
  return { status: response.status, ...(await response.json()) };
}

const FAULT = { operation_id: "getOrder", fault: "SERVICE_UNAVAILABLE" };

/** The living processes of the server's group. */
async function processesOf(server) {
  const { stdout } = await mustRun(["ps", "-A", "-o", "pgid=,stat=,comm="]);
  return stdout
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([group, state]) => Number(group) === server.pid && !state.startsWith("Z"))
    .map(([, , program]) => program);
}

async function assertNothingLeft(server) {
  for (let tries = 0; tries < 100 && (await processesOf(server)).length; tries++) await sleep(100);
  assert.deepEqual(await processesOf(server), []);
}

// One state folder, started again and again.
describe("npm run dev", () => {
  const state = join(temporaryFolder(), "some state");
  let server, order, products;

  it("prints a curl that places an order, and replays it", async () => {
    server = await startDevServer({ state });
    order = await runPrintedCurl(server);
    assert.equal(order.data.items[0].name, "Enamel mug");
    assert.equal(order.meta.replayed, undefined);
    const again = await runPrintedCurl(server);
    assert.deepEqual([again.data, again.meta.replayed], [order.data, true]);
  });

  it("is healthy, has the sandbox on, and keeps the agent out of admin routes", async () => {
    const { admin, agent } = server.keys;
    assert.equal((await fetch(`${server.url}/health`)).status, 200);
    assert.equal((await call(server, agent, "/sandbox/faults", FAULT)).status, 201);
    const refusal = await call(server, agent, "/sandbox/faults", { ...FAULT, operation_id: "x" });
    assert.match(refusal.errors[0].message, /revokeApiKey/);
    assert.ok(JSON.stringify(refusal).length < 1500, "The list of operations fits in one problem");
    assert.equal((await call(server, agent, "/accounts")).status, 403);
    products = (await call(server, admin, "/products?q=MUG")).data;
    assert.equal(products.length, 1);
  });

  // Not among a project's own tests, where each resource that a user adds would count against it.
  it("serves a spec within 100 KiB, and a buyer's within 40, even with the sandbox on", async () => {
    const sizeOf = async (query) =>
      (await (await fetch(`${server.url}/openapi.json${query}`)).bytes()).length;
    assert.ok((await sizeOf("")) < 100 * 1024);
    assert.ok((await sizeOf("?scopes=products:read,orders:read,orders:write")) < 40 * 1024);
  });

  it("lets admin-key back in after the admin account was closed", async () => {
    const { admin } = server.keys;
    assert.equal((await call(server, admin, "/accounts/acct_dev_admin/close", {})).status, 200);
    assert.equal((await call(server, admin, "/accounts")).status, 403);
    const command = ["npm", "run", "--silent", "admin-key", "--", "--persist-to", state];
    const { stdout } = await mustRun(command, { env: { CI: "false" } });
    assert.equal((await call(server, stdout.trim(), "/accounts")).status, 200);
  });

  it("leaves nothing running after Ctrl-C", async () => {
    assert.ok((await processesOf(server)).includes("workerd"));
    await server.stop();
    await assertNothingLeft(server);
  });

  it("records its migrations as wrangler does", async () => {
    const list = ["d1", "migrations", "list", "DB", "--local", "--persist-to", state];
    const { stdout } = await mustRun(["npm", "exec", "--", "wrangler", ...list]);
    assert.match(stdout, /No migrations to apply/);
  });

  it("starts again with the same keys and data, under the user's variables", async () => {
    const { keys } = server;
    const vars = { SANDBOX: false, MAINTENANCE: true, ERROR_FORMAT: "envelope", RATE_LIMIT: 1 };
    server = await startDevServer({ state, vars });
    assert.deepEqual(server.keys, keys);
    assert.deepEqual((await call(server, keys.admin, "/products?q=mug")).data, products);
    assert.equal((await call(server, keys.admin, "/sandbox/faults", FAULT)).status, 404);
    const refused = await call(server, keys.admin, "/accounts", { name: "Buyer" });
    assert.equal(refused.error.error_code, "MAINTENANCE");
  });

  it("leaves nothing running after a SIGTERM to npm alone", async () => {
    process.kill(server.pid, "SIGTERM");
    await assertNothingLeft(server);
  });

  it("delivers earlier orders to a new webhook, without waiting for the next", async (t) => {
    const { events, settings } = await startReceiver(t);
    server = await startDevServer({ state, vars: settings });
    for (let tries = 0; tries < 100 && events.length === 0; tries++) await sleep(100);
    await server.stop();
    assert.deepEqual(events[0]?.order, order.data);
  });

  it("makes new keys for the same accounts when dev-keys.json is gone", async (t) => {
    const { keys } = server;
    rmSync(join(state, "dev-keys.json"));
    server = await startDevServer({ state });
    t.after(server.kill);
    assert.equal((await call(server, keys.agent, "/me")).status, 401);
    assert.deepEqual((await runPrintedCurl(server)).data, order.data);
  });

  it("builds a new database for the same keys when the old one is gone", async () => {
    const { keys } = server;
    rmSync(join(state, "v3/d1"), { recursive: true });
    server = await startDevServer({ state, vars: { CURRENCY: "EUR" } });
    assert.deepEqual(server.keys, keys);
    const { data } = await runPrintedCurl(server);
    assert.notEqual(data.id, order.data.id);
    assert.deepEqual([data.currency, data.total], ["EUR", order.data.total]);
    await server.stop();
  });

  it("serves an edit to the source without a restart", async (t) => {
    const project = copyProject();
    const { url, stop } = await startDevServer({ project });
    t.after(stop);
    appendFileSync(join(project, "src/app.ts"), 'api.summary = "Freshly edited.";');
    let page = "";
    for (let tries = 0; tries < 150 && !page.includes("Freshly edited."); tries++) {
      await sleep(200);
      // A request that meets the reload may be cut off.
      page = await fetch(`${url}/llms.txt`)
        .then((response) => response.text())
        .catch(String);
    }
    assert.match(page, /Freshly edited/);
  });

  it("says what to do about a busy port", async () => {
    const owner = createServer().listen(0, "127.0.0.1").unref();
    await once(owner, "listening");
    const { port } = owner.address();
    const { status, output } = await run(["npm", "run", "dev", "--", "--port", String(port)]);
    assert.equal(status, 1);
    assert.match(output, new RegExp(`Port ${port} is not free.*--port`));
  });

  it("names a migration that fails, and does not serve", async () => {
    const project = copyProject();
    writeFileSync(join(project, "migrations/9999_broken.sql"), "alter table nowhere add x text;");
    await assert.rejects(startDevServer({ project }), /9999_broken.sql.*no such table: nowhere/s);
  });
});
