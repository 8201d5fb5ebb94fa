// Node 26 is required in every place that names a version, and an older one is told so.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { ROOT, run, temporaryFolder } from "./support/processes.ts";
import { scaffold } from "./support/scaffold.ts";

const TOO_OLD = /needs Node 26 or later, but is running on Node 25\.9\.0\.\nInstall a newer one/;
const pretend = 'Object.defineProperty(process.versions, "node", { value: "25.9.0" })';
const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretend)}` };

it("asks for the same Node here, in a new project and in its workflow", async () => {
  const project = await scaffold({ args: ["--no-install", "--no-git"] });
  const read = (...path) => readFileSync(join(...path), "utf8");
  for (const folder of [ROOT, project]) {
    assert.equal(read(folder, ".node-version"), "26\n");
    assert.deepEqual(JSON.parse(read(folder, "package.json")).engines, { node: ">=26" });
  }
  assert.match(read(project, ".github/workflows/ci.yml"), /node-version-file: \.node-version/);
});

it("stops every command on an older Node, before it installs anything", async () => {
  const cwd = temporaryFolder();
  const files = ["package.json", "scripts"];
  for (const path of files) cpSync(join(ROOT, path), join(cwd, path), { recursive: true });
  const { scripts } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
  for (const name of Object.keys(scripts).filter((name) => !/^(pre|create:)/.test(name))) {
    const { status, output } = await run(["npm", "run", name], { cwd, env });
    assert.equal(status, 1, name);
    assert.match(output, TOO_OLD, name);
  }
  assert.deepEqual(readdirSync(cwd), files);
});

it("stops the scaffolder on an older Node, before it writes anything", async () => {
  const cwd = temporaryFolder();
  const { status, output } = await run(["node", join(ROOT, "create/index.js"), "api"], {
    cwd,
    env,
  });
  assert.equal(status, 1);
  assert.match(output, TOO_OLD);
  assert.deepEqual(readdirSync(cwd), []);
});
