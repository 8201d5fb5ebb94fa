// `npm run upgrade`, from this checkout to a changed copy of it, and from 0.1.0 to this checkout.
import assert from "node:assert/strict";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { createClient } from "../client/index.ts";
import { startDevServer } from "./support/dev-server.ts";
import { editorOf } from "./support/follow-docs.ts";
import { mustRun, ROOT, run, temporaryFolder } from "./support/processes.ts";
import { packed, scaffold } from "./support/scaffold.ts";

const COMMIT = "git add -A && git -c user.name=Test -c user.email=test@example.com commit -q";
const upgrade = (cwd, ...args) => run(["npm", "run", "upgrade", "--", ...args], { cwd });

/** Runs `action` with a client of the project's server, which is stopped afterwards. */
async function served(project, state, action) {
  const server = await startDevServer({ project, state });
  try {
    return await action(createClient({ baseUrl: server.url, apiKey: server.keys.admin }), server);
  } finally {
    await server.stop();
  }
}

/** A later release: it changes the engine and one of its tables, the example and a package. */
async function packNewerTemplate() {
  const folder = temporaryFolder();
  await mustRun(["tar", "-xzf", await packed(), "--strip-components=1"], { cwd: folder });
  symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
  const { edit, shell, read, write } = editorOf(folder, { mayEditCore: true });
  edit("package.json", /"version": ".*"/, '"version": "9.0.0"');
  edit("package.json", '"test": "vitest run",', '$&\n    "hello": "echo hello",');
  edit("CHANGELOG.md", /^## /m, "## 9.0.0\n\n- Accounts have a tier.\n\n$&");
  edit("src/core/problems/catalogue.ts", "Choose a path from", "Pick a path from");
  edit("src/core/access/tables.ts", 'closedAt: text("closed_at"),', "$&\n  tier: text(),");
  write("create/blank/src/resources/notes/later.ts", "export const later = true;\n");

  await shell("node scripts/db-generate.ts --name tiers");
  const file = `migrations/${readdirSync(join(folder, "migrations")).find((name) => /tiers/.test(name))}`;
  const byHand = [
    "UPDATE `accounts` SET `tier` = 'early'",
    "UPDATE `products` SET `stock` = `stock`",
  ];
  write(file, read(file) + byHand.map((sql) => `--> statement-breakpoint\n${sql};\n`).join(""));
  return join(folder, (await shell("npm pack --silent")).stdout.trim());
}

describe("a blank project", () => {
  let newer;
  before(async () => {
    newer = await packNewerTemplate();
  });
  const untouched = () => scaffold({ args: ["--blank", "--no-install"] });
  const borrowingPackages = async () => {
    const project = await untouched();
    await mustRun(["cp", "-a", join(installed, "node_modules"), project]);
    return project;
  };
  let installed;

  it("keeps its resource, migration, data, edit and tests, and gains the engine's change", async () => {
    const project = await scaffold({ args: ["--blank"] });
    const { edit, shell, read } = editorOf(project, { mayEditCore: true });
    await shell("git mv src/resources/notes src/resources/memos");
    edit("src/app.ts", "./resources/notes/", "./resources/memos/");
    edit("src/resources/memos/tables.ts", "body: text(),", "$&\n    colour: text(),");
    edit("src/core/problems/catalogue.ts", "Writes are paused for maintenance.", "Back soon.");
    edit("package.json", '"test": "vitest run",', '$&\n    "mine": "echo mine",');
    await shell(`npm run db:generate -- --name colours && npm run format && ${COMMIT} -m Mine`);
    const state = temporaryFolder();
    const write = (client) =>
      client.call("POST /notes", { title: "Kept" }, { idempotencyKey: "a" });
    const { data } = await served(project, state, write);

    const { status, output } = await upgrade(project, newer);
    assert.equal(status, 0, output);
    assert.match(output, /Accounts have a tier/);
    assert.doesNotMatch(output, /The first release/);
    assert.equal((await shell("git status --porcelain")).stdout, "");
    assert.deepEqual(readdirSync(join(project, "migrations")), [
      "0000_init.sql",
      "0001_colours.sql",
      "0002_template_9_0_0.sql",
      "meta",
    ]);
    assert.match(read("migrations/0002_template_9_0_0.sql"), /ADD `tier`.*SET `tier` = 'early'/s);
    assert.doesNotMatch(read("migrations/0002_template_9_0_0.sql"), /products/);
    assert.match(read("src/core/problems/catalogue.ts"), /Pick a path.*Back soon/s);
    assert.partialDeepStrictEqual(JSON.parse(read("package.json")).scripts, {
      mine: "echo mine",
      hello: "echo hello",
    });
    assert.ok(!existsSync(join(project, "src/resources/notes")));

    await shell("npm run check && npm run db:generate -- --check && npm test -- notes every-op");
    await served(project, state, async (client) => {
      assert.partialDeepStrictEqual(await write(client), { data, meta: { replayed: true } });
      assert.deepEqual((await client.call("GET /notes")).data, [data]);
    });
    assert.match((await upgrade(project, newer)).output, /already has this template/);
    assert.match((await upgrade(project, await packed())).output, /newer than/);
    installed = project;
  });

  it("is left alone while it has uncommitted work", async () => {
    const project = await untouched();
    const { write, shell } = editorOf(project, { mayEditCore: true });
    write("draft.ts", "");
    const { status, output } = await upgrade(project, newer);
    assert.equal(status, 1);
    assert.match(output, /uncommitted work.*draft\.ts/s);
    assert.equal((await shell("git status --porcelain")).stdout, "?? draft.ts\n");
  });

  it("gets a real conflict as git leaves it, and goes on once that is settled", async () => {
    const project = await borrowingPackages();
    const { edit, read, shell } = editorOf(project, { mayEditCore: true });
    const file = "src/core/problems/catalogue.ts";
    edit(file, "Choose a path from", "Take a path from");
    await shell(`${COMMIT} -m Mine`);

    const stopped = await upgrade(project, newer);
    assert.equal(stopped.status, 1);
    assert.match(stopped.output, /both changed.*catalogue\.ts.*--continue/s);
    assert.match(read(file), /<<<<<<<.*Take a path.*=======.*Pick a path.*>>>>>>>/s);
    assert.match((await upgrade(project, "--continue")).output, /Settle these/);

    await shell(`git checkout --ours ${file} && git add ${file}`);
    const finished = await upgrade(project, "--continue");
    assert.equal(finished.status, 0, finished.output);
    assert.ok(existsSync(join(project, "migrations/0001_template_9_0_0.sql")));
    assert.match((await upgrade(project, "--continue")).output, /No upgrade is under way/);
  });

  it("is told what to do when its first commit was amended, and loses no edit", async () => {
    const project = await borrowingPackages();
    const { edit, read, shell } = editorOf(project, { mayEditCore: true });
    edit("src/core/problems/catalogue.ts", "Writes are paused for maintenance.", "Back soon.");
    await shell(`${COMMIT} --amend --no-edit`);

    const refused = await upgrade(project, newer);
    assert.equal(refused.status, 1);
    assert.match(refused.output, /no untouched commit.*--from/s);

    const { status, output } = await upgrade(project, newer, "--from", await packed());
    assert.equal(status, 0, output);
    assert.match(read("src/core/problems/catalogue.ts"), /Pick a path.*Back soon/s);
  });
});

it("brings a project of 0.1.0 to this release as CHANGELOG.md says, with its data whole", async () => {
  const released = `git+${pathToFileURL(ROOT)}#523e618`;
  const project = await scaffold({ source: released });
  const { edit, saveFiles, register, shell, read } = editorOf(project);
  const template = editorOf(ROOT);

  saveFiles(template.read("e2e/fixtures/guide-0.1.0.md"));
  const names = {
    createBooking: "create-booking",
    getBooking: "get-booking",
    listBookings: "list-bookings",
  };
  for (const [name, file] of Object.entries(names)) {
    edit(
      "src/app.ts",
      "\nexport const operations = [\n",
      `import { ${name} } from "./resources/bookings/${file}.ts";\n$&  ${name},\n`,
    );
  }
  edit("src/resources/scopes.ts", "SCOPES = [\n", '$&  "bookings:read",\n  "bookings:write",\n');
  await shell(`npm run db:generate && npm run format && ${COMMIT} -m Mine`);

  const state = temporaryFolder();
  const writeAll = async (client) => {
    const call = async (route, input) =>
      (await client.call(route, input, { idempotencyKey: "a" })).data;
    const product = await call("POST /products", {
      sku: "KÄSE-1",
      name: "Łódź cheese",
      price: 500,
      stock: 9,
    });
    const order = await call("POST /orders", { product_id: product.id, quantity: 2 });
    return {
      product,
      order,
      booking: await call("POST /bookings", { room: "Garden", day: "2030-05-01" }),
    };
  };
  const [before, oldKeys] = await served(project, state, async (client, { keys }) => [
    await writeAll(client),
    keys,
  ]);

  await shell("rm -r public/assets");
  const command = [
    "npm",
    "exec",
    "--yes",
    `--package=${await packed()}`,
    "--",
    "create-edge-orders",
  ];
  const merged = await run([...command, "--upgrade", "--from", released], { cwd: project });
  assert.match(
    merged.output,
    /both changed these files:\s+src\/app\.ts\s+src\/resources\/scopes\.ts\s+Settle/,
  );
  await shell("git checkout --theirs src/app.ts && git rm -q src/resources/scopes.ts");
  saveFiles(template.read("CHANGELOG.md").split("### If you have a resource of your own")[1]);
  register("bookings");
  await shell("git add -A && npm run upgrade -- --continue && npm run format && npm run check");
  assert.match(read("wrangler.toml"), /^WebhookSender = .*state = "deleted"/m);

  await served(project, state, async (client, { keys }) => {
    assert.equal(keys.admin, oldKeys.admin);
    assert.deepEqual(await writeAll(client), before);
    const found = await client.call("GET /products", { q: "lodz" });
    assert.partialDeepStrictEqual(found.data, [{ id: before.product.id, stock: 7 }]);
    assert.partialDeepStrictEqual((await client.call("GET /orders")).data, [before.order]);
    assert.deepEqual((await client.call("GET /bookings")).data, [before.booking]);
    assert.equal((await client.call("GET /events")).data.length, 1);
  });
});
