// A newcomer's first minutes.
import assert from "node:assert/strict";
import { existsSync, globSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { hashSecret, newSecret } from "../src/core/access/secret.ts";
import { startDevServer } from "./support/dev-server.ts";
import { startMockCloudflare } from "./support/mock-cloudflare.ts";
import { runPrintedCurl } from "./support/printed-curl.ts";
import { mustRun, ROOT, temporaryFolder } from "./support/processes.ts";
import { startReceiver } from "./support/receiver.ts";
import { gitUrl, KINDS, packed, scaffold } from "./support/scaffold.ts";

/** Empty for the first project that is made from the git URL. */
const newCache = temporaryFolder();

async function scaffoldAndCall(t, options, expected) {
  const started = performance.now();
  const project = await scaffold(options);
  const server = await startDevServer({ project, env: options.env });
  const { data } = await runPrintedCurl(server);
  t.diagnostic(`${((performance.now() - started) / 1000).toFixed(1)} s to the first request`);
  await server.stop();
  assert.partialDeepStrictEqual(data, expected);
  return project;
}

async function deploy(cwd) {
  const { env, changes, unhandled } = await startMockCloudflare();
  await mustRun(["npm", "run", "deploy"], { cwd, env });
  const migrations = globSync("migrations/*.sql", { cwd }).map(() => "migrate my-api");
  assert.deepEqual(changes, ["create my-api", ...migrations, "deploy my-api"]);
  assert.deepEqual(unhandled, []);
}

const git = async (cwd, ...args) => (await mustRun(["git", ...args], { cwd })).stdout;

it("installs itself on a fresh clone, takes an order, and changes no tracked file", async () => {
  const project = temporaryFolder();
  await mustRun(["git", "clone", ROOT, project]);
  const server = await startDevServer({ project });
  const { data } = await runPrintedCurl(server);
  await server.stop();
  assert.equal(data.status, "pending");
  assert.equal((await mustRun(["git", "status", "--porcelain"], { cwd: project })).stdout, "");
});

for (const { kind, blank, args } of KINDS) {
  describe(kind, () => {
    const firstRecord = blank ? { title: "Ideas" } : { status: "pending" };
    let cwd;
    const npm = (...args) => mustRun(["npm", ...args], { cwd });

    it("serves a first request when made from the tarball", async (t) => {
      cwd = await scaffoldAndCall(t, { args, source: await packed() }, firstRecord);
    });

    it("deploys with no edit", () => deploy(cwd));

    it("builds its client, with none of the packages that only test the template", async () => {
      assert.match((await npm("run", "client:build")).stdout, /Wrote my-api-client/);
      for (const name of ["openai", "@anthropic-ai", "@google", "orval"]) {
        assert.ok(!existsSync(join(cwd, "node_modules", name)), name);
      }
    });

    it("keeps its installs and local state out of git", async () => {
      assert.equal(await git(cwd, "status", "--porcelain", "-uall"), "");
    });

    // With the same files, it passes the same checks and tests, which therefore run only once.
    it("is the same when made from the git URL, and serves and deploys", async (t) => {
      const options = { args, source: await gitUrl(), env: { npm_config_cache: newCache } };
      const twin = await scaffoldAndCall(t, options, firstRecord);
      assert.equal(await git(twin, "ls-files", "--stage"), await git(cwd, "ls-files", "--stage"));
      await deploy(twin);
    });

    it("gives its keys a prefix of their own, and still takes an eo_ key", async (t) => {
      const server = await startDevServer({ project: cwd });
      t.after(() => server.stop());
      assert.match(server.keys.agent, /^myapi_/);

      const old = newSecret();
      assert.match(old, /^eo_/);
      const update = `update api_keys set secret_hash = '${hashSecret(old)}'
      where secret_hash = '${hashSecret(server.keys.agent)}'`;
      const local = ["--local", "--persist-to", server.state];
      await npm("exec", "--", "wrangler", "d1", "execute", "DB", ...local, "--command", update);
      const me = await fetch(`${server.url}/me`, { headers: { Authorization: `Bearer ${old}` } });
      assert.equal(me.status, 200);
    });

    if (blank) {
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
    }

    it("passes its own workflow, under its owner's settings and without calling them", async (t) => {
      const receiver = await startReceiver(t);
      const secrets = Object.entries({ ...receiver.settings, SANDBOX: true });
      writeFileSync(join(cwd, ".dev.vars"), secrets.map((pair) => pair.join("=")).join("\n"));
      const config = join(cwd, "wrangler.toml");
      const own = 'CURRENCY = "TRY"\nERROR_FORMAT = "envelope"';
      writeFileSync(config, readFileSync(config, "utf8").replace('CURRENCY = "USD"', own));

      const workflow = readFileSync(join(cwd, ".github/workflows/ci.yml"), "utf8");
      const steps = [...workflow.matchAll(/ run: (.*)/g)].map(([, step]) => step);
      assert.deepEqual(steps, [
        "npm ci",
        "npm run check",
        "npm run db:generate -- --check",
        "npm test",
      ]);
      for (const step of steps) await mustRun(["bash", "-ec", step], { cwd });
      assert.deepEqual(receiver.events, []);
    });
  });
}
