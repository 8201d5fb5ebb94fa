// A newcomer's first minutes.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { startDevServer } from "./support/dev-server.ts";
import { runPrintedCurl } from "./support/printed-curl.ts";
import { mustRun, ROOT, temporaryFolder } from "./support/processes.ts";
import { startReceiver } from "./support/receiver.ts";
import { packed, scaffold } from "./support/scaffold.ts";

async function scaffoldAndOrder(t, options) {
  const started = performance.now();
  const project = await scaffold(options);
  const server = await startDevServer({ project, env: options.env });
  const { data } = await runPrintedCurl(server);
  t.diagnostic(`${((performance.now() - started) / 1000).toFixed(1)} s to the first order`);
  await server.stop();
  assert.equal(data.status, "pending");
  return project;
}

it("installs itself on a fresh clone, takes an order, and changes no tracked file", async () => {
  const project = temporaryFolder();
  await mustRun(["git", "clone", ROOT, project]);
  const server = await startDevServer({ project });
  const { data } = await runPrintedCurl(server);
  await server.stop();
  assert.equal(data.status, "pending");
  assert.equal((await mustRun(["git", "status", "--porcelain"], { cwd: project })).stdout, "");
});

describe("a new project", () => {
  let cwd;
  const npm = (...args) => mustRun(["npm", ...args], { cwd });

  it("takes an order when made from the git URL, with an empty npm cache", async (t) => {
    const source = `git+${pathToFileURL(ROOT)}`;
    await scaffoldAndOrder(t, { source, env: { npm_config_cache: temporaryFolder() } });
  });

  it("takes an order when made from the tarball", async (t) => {
    cwd = await scaffoldAndOrder(t, { source: await packed() });
  });

  it("builds its client, with none of the packages that only test the template", async () => {
    assert.match((await npm("run", "client:build")).stdout, /Wrote my-api-client/);
    for (const name of ["openai", "@anthropic-ai", "@google", "orval"]) {
      assert.ok(!existsSync(join(cwd, "node_modules", name)), name);
    }
  });

  it("keeps its installs and local state out of git", async () => {
    const { stdout } = await mustRun(["git", "status", "--porcelain", "-uall"], { cwd });
    assert.match(stdout, /wrangler\.toml/);
    assert.doesNotMatch(stdout, /node_modules|\.wrangler|public\/assets|dist\//);
  });

  it("sets up in silence when there is nothing to do", async () => {
    assert.equal((await npm("run", "--silent", "setup")).output, "");
  });

  it("puts back a native package that npm skipped, and leaves the lockfile alone", async () => {
    const lock = () => readFileSync(join(cwd, "package-lock.json"), "utf8");
    const before = lock();
    const scope = join(cwd, "node_modules/@rolldown");
    const native = join(
      scope,
      readdirSync(scope).find((name) => name.startsWith("binding-")),
    );
    rmSync(native, { recursive: true });
    await npm("run", "setup");
    assert.ok(existsSync(native));
    assert.equal(lock(), before);
  });

  it("passes its own workflow, under its owner's settings and without calling them", async (t) => {
    const receiver = await startReceiver(t);
    const secrets = Object.entries({ ...receiver.settings, SANDBOX: true });
    writeFileSync(join(cwd, ".dev.vars"), secrets.map((pair) => pair.join("=")).join("\n"));
    const config = join(cwd, "wrangler.toml");
    const own = 'CURRENCY = "TRY"\nERROR_FORMAT = "envelope"';
    writeFileSync(config, readFileSync(config, "utf8").replace('CURRENCY = "USD"', own));

    const workflow = readFileSync(join(cwd, ".github/workflows/ci.yml"), "utf8");
    const steps = [...workflow.matchAll(/ run: (.*)/g)].map(([, step]) => step);
    assert.deepEqual([steps.at(0), steps.at(-1)], ["npm ci", "npm test"]);
    for (const step of steps) await mustRun(["bash", "-ec", step], { cwd });
    assert.deepEqual(receiver.events, []);
  });
});
