// Real wrangler against a mock of Cloudflare's API. The tests of a group share one account.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "node:test";
import { hashSecret, isWellFormed } from "../src/core/access/secret.ts";
import { copyProject } from "./support/copy-project.ts";
import { startMockCloudflare } from "./support/mock-cloudflare.ts";
import { mustRun, run } from "./support/processes.ts";

const NOT_CI = { CI: "false" };

async function newAccount() {
  const cloudflare = await startMockCloudflare();
  const cwd = copyProject();
  const options = (env) => ({ cwd, env: { ...cloudflare.env, ...env } });
  afterEach(() => {
    cloudflare.changes.length = 0;
    assert.deepEqual(cloudflare.unhandled.splice(0), []);
  });
  return {
    ...cloudflare,
    cwd,
    npm: (args, env) => mustRun(["npm", ...args.split(" ")], options(env)),
    async npmFails(args, env) {
      const { status, output } = await run(["npm", ...args.split(" ")], options(env));
      assert.equal(status, 1, output);
      return output;
    },
    rows: (database, sql) => cloudflare.databases.get(database).sqlite.prepare(sql).all(),
    binding: (worker, name) =>
      cloudflare.workers.get(worker).metadata.bindings.find((binding) => binding.name === name),
    migrations: (database) =>
      readdirSync(join(cwd, "migrations"))
        .filter((name) => name.endsWith(".sql"))
        .map(() => `migrate ${database}`),
  };
}

describe("from an empty account to production", async () => {
  const { cwd, npm, npmFails, rows, binding, migrations, changes, databases, workers } =
    await newAccount();
  const config = () => readFileSync(join(cwd, "wrangler.toml"), "utf8");

  it("says how to log in when nobody is", async () => {
    const output = await npmFails("run deploy", { CLOUDFLARE_API_TOKEN: undefined });
    assert.match(
      output,
      /Nothing was deployed.\nIf you are not logged in, run `npx wrangler login`/,
    );
    assert.deepEqual(changes, []);
  });

  for (const [args, message] of [
    ["run deploy -- --env stagin", /No environment found .* "stagin"/],
    ["run deploy -- --dry-run", /Unknown option '--dry-run'/],
    ["run deploy --env=staging", /npm kept --env for itself/],
    ["run deploy --dry-run", /npm kept --dry-run for itself/],
    ["run admin-key --remote", /npm kept --remote for itself/],
  ]) {
    it(`refuses npm ${args}, and touches nothing`, async () => {
      assert.match(await npmFails(args, NOT_CI), message);
      assert.deepEqual(changes, []);
    });
  }

  it("makes no admin key before the first deploy, and says so", async () => {
    const output = await npmFails("run admin-key -- --remote", NOT_CI);
    assert.match(output, /No key was made.* deploy first/);
    assert.doesNotMatch(output, /eo_/);
  });

  it("creates, migrates and deploys in that order, and ends with the URL", async () => {
    const before = config();
    const { stdout } = await npm("run deploy");
    assert.deepEqual(changes, [
      "create edge-orders",
      ...migrations("edge-orders"),
      "deploy edge-orders",
    ]);
    assert.equal(binding("edge-orders", "DB").id, databases.get("edge-orders").uuid);
    assert.match(
      stdout,
      /Deployed to https:\/\/edge-orders\.mock\.workers\.dev\n.*npm run admin-key -- --remote\n$/,
    );
    assert.equal(config(), before);
    assert.equal(databases.get("edge-orders").location, undefined);
    assert.match(stdout, /the new database will be near this machine/);
  });

  it("lets the Worker reach a receiver that is a Worker on the same domain", () => {
    const { compatibility_flags: flags } = workers.get("edge-orders").metadata;
    assert.deepEqual(flags, ["global_fetch_strictly_public"]);
  });

  it("replaces the Durable Object that 0.1.0 sent webhooks from", () => {
    const { exports } = workers.get("edge-orders").metadata;
    assert.deepEqual(exports.WebhookSender, { type: "durable-object", state: "deleted" });
    assert.equal(binding("edge-orders", "TASKS").class_name, "TaskRunner");
  });

  it("ships the cron and the files of /docs, but no sandbox, key or demo data", () => {
    const { metadata, schedules } = workers.get("edge-orders");
    assert.equal(schedules.length, 1);
    assert.match(metadata.assets.jwt, /docs\.js/);
    assert.equal(binding("edge-orders", "SANDBOX"), undefined);
    assert.deepEqual(
      rows("edge-orders", "select id from api_keys union select id from products"),
      [],
    );
  });

  it("refuses to make an admin key in CI", async () => {
    const output = await npmFails("run admin-key -- --remote", { CI: "true" });
    assert.match(output, /looks like CI/);
    assert.deepEqual(rows("edge-orders", "select id from api_keys"), []);
  });

  it("makes an admin key, stores its hash, and prints the secret alone on stdout", async () => {
    const secret = (await npm("run --silent admin-key -- --remote", NOT_CI)).stdout.trim();
    assert.ok(isWellFormed(secret));
    const keys = rows("edge-orders", "select * from api_keys");
    assert.deepEqual(
      keys.map((key) => [key.secret_hash, key.scopes]),
      [[hashSecret(secret), '["admin"]']],
    );
    assert.ok(!JSON.stringify(keys).includes(secret));
  });

  it("deploys a second time, and leaves the database as it is", async () => {
    await npm("run deploy");
    assert.deepEqual(changes, ["deploy edge-orders"]);
    assert.equal(rows("edge-orders", "select id from api_keys").length, 1);
  });

  it("stops before deploying when a migration fails", async (t) => {
    const path = join(cwd, "migrations/9999_broken.sql");
    writeFileSync(path, "create table notes (id text);\nalter table nowhere add x text;\n");
    t.after(() => rmSync(path));
    assert.match(await npmFails("run deploy"), /no such table: nowhere.*was not deployed/s);
    assert.deepEqual(changes, []);
  });

  it("gives staging its own Worker, database and admin key", async () => {
    const name = "edge-orders-staging";
    const { stdout } = await npm("run deploy -- --env staging");
    assert.deepEqual(changes, [`create ${name}`, ...migrations(name), `deploy ${name}`]);
    assert.equal(binding(name, "DB").id, databases.get(name).uuid);
    const names = (worker) => workers.get(worker).metadata.bindings.map((each) => each.name);
    assert.deepEqual(names(name).sort(), names("edge-orders").sort());

    await npm(stdout.match(/npm (run admin-key .*)/)[1], NOT_CI);
    assert.equal(rows(name, "select id from api_keys").length, 1);
    assert.equal(rows("edge-orders", "select id from api_keys").length, 1);
  });
});

describe("a new database's place", async () => {
  const { cwd, npm, npmFails, changes, databases } = await newAccount();

  it("refuses an unknown location, and lists the known ones", async () => {
    assert.match(await npmFails("run deploy -- --location paris"), /weur.*Nothing was deployed/s);
    assert.deepEqual(changes, []);
  });

  it("follows --location, in capitals too", async () => {
    await npm("run deploy -- --location WEUR");
    assert.equal(databases.get("edge-orders").location, "weur");
  });

  it("deploys again, and says that --location moves nothing", async () => {
    const { stdout } = await npm("run deploy -- --location apac");
    assert.match(stdout, /exists already, and --location does not move it/);
    assert.deepEqual(changes, ["deploy edge-orders"]);
  });

  it("follows a jurisdiction, and refuses a location that D1 would ignore beside it", async () => {
    const path = join(cwd, "wrangler.toml");
    const line = 'database_name = "edge-orders-staging"';
    writeFileSync(path, readFileSync(path, "utf8").replace(line, `${line}\njurisdiction = "eu"`));
    assert.match(await npmFails("run deploy -- --env staging --location oc"), /Leave one of them/);
    assert.deepEqual(changes, []);
    await npm("run deploy -- --env staging");
    assert.equal(databases.get("edge-orders-staging").jurisdiction, "eu");
  });
});

describe("other ways to deploy", async () => {
  const { cwd, npm, binding, migrations, changes, databases } = await newAccount();

  it("deploys with plain wrangler, which makes the database but not its tables", async () => {
    await npm("exec -- wrangler deploy");
    assert.deepEqual(changes, ["create edge-orders", "deploy edge-orders"]);
  });

  it("follows the names and the database id that the deploy button writes", async () => {
    const { uuid } = databases.get("edge-orders");
    const path = join(cwd, "wrangler.toml");
    const config = readFileSync(path, "utf8")
      .replace('name = "edge-orders"', 'name = "shop"')
      .replace('database_name = "edge-orders"', `database_name = "db"\ndatabase_id = "${uuid}"`);
    writeFileSync(path, config);
    await npm("run deploy", { CI: "true", WORKERS_CI: "1" });
    assert.deepEqual(changes, [...migrations("edge-orders"), "deploy shop"]);
    assert.equal(binding("shop", "DB").id, uuid);
  });
});
