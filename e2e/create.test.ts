// What create-edge-orders writes, and what it refuses. new-project.test.ts runs the result.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, it } from "node:test";
import { mustRun, ROOT, run, start, temporaryFolder } from "./support/processes.ts";
import { KINDS, scaffold } from "./support/scaffold.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)));

const TOOLING =
  /^(bench\/|create\/|\.ci\/|e2e\/|test\/upgrade\/|CHANGELOG\.md|docs\/(performance|contributing)\.md|docs\/console\.png|$)/;
const OF_THE_SHOP =
  /^((src|test)\/resources\/(orders|products|payments)\/|test\/shop\/|docs\/(shop|payments)\.md|migrations\/)/;
const OWN_FILES = ["README.md", ".github/workflows/ci.yml", "template.json"];
const FIRST_MIGRATION = ["0000_init.sql", "meta/0000_snapshot.json", "meta/_journal.json"];

const LEFT_BEHIND =
  /edge-orders|\bbench\b|\bcreate\/|\.ci\b|performance\.md|CHANGELOG|test:e2e|clack|playwright-core/;
/** "Order" by itself is also the order of a list. */
const SHOP_WORDS =
  /(?<![a-z])(shops?|products?|skus?|stock|buyers?|merchants?|baskets?|stripe|orders|an order|order's|order[._](id|created)|(create|get|list|quote|cancel|confirm|ship)Orders?)(?![a-z])|\bord_/i;

const isDoc = (path) => path.endsWith(".md");

for (const { kind, blank, args } of KINDS) {
  describe(`${kind} from the tarball`, async () => {
    const project = await scaffold({
      name: "Tea Room",
      args: [...args, "--no-install", "--no-git"],
    });
    const files = filesIn(project);
    const read = (path, folder = project) => readFileSync(join(folder, path), "utf8");
    // template.json names the template on purpose, and the licence names its authors.
    const code = files.filter(
      (path) => !isDoc(path) && !["template.json", "LICENSE"].includes(path),
    );
    const docs = files.filter(isDoc);
    const linesWith = (pattern, paths) =>
      paths.flatMap((path) =>
        [path, ...read(path).split("\n")]
          .filter((line) => !line.includes('"integrity"') && pattern.test(line))
          .map((line) => `${path}: ${line}`),
      );

    it("has every file of the repository that is meant for it, and no other", async () => {
      const listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"];
      const all = (await mustRun(listing)).stdout.split("\n");
      const ofShop = all.filter((path) => !TOOLING.test(path));
      const ofBlank = [
        ...[...ofShop, ...filesIn(join(ROOT, "create/blank"))].filter(
          (path) => !OF_THE_SHOP.test(path),
        ),
        ...FIRST_MIGRATION.map((name) => `migrations/${name}`),
      ];
      assert.deepEqual(new Set(files), new Set([...(blank ? ofBlank : ofShop), ...OWN_FILES]));
      assert.equal(read(".gitignore"), read(".gitignore", ROOT));
    });

    it("names the package, the Worker, the databases, the API and its keys after its folder", () => {
      assert.equal(JSON.parse(read("package.json")).name, "tea-room");
      assert.deepEqual(read("wrangler.toml").match(/^(database_)?name = .*/gm), [
        'name = "tea-room"',
        'database_name = "tea-room"',
        'database_name = "tea-room-staging"',
      ]);
      assert.match(read("src/app.ts"), /name: "tea-room",\n {2}title: "Tea Room",/);
      assert.match(read("src/core/access/secret.ts"), /KEY_PREFIX = "tearoom_"/);
    });

    it("records the template that it came from", () => {
      const { name: template, version } = JSON.parse(read("package.json", ROOT));
      const stamp = JSON.parse(read("template.json"));
      assert.partialDeepStrictEqual(stamp, { template, version, name: "tea-room", blank });
    });

    it("has no code that mentions what was left behind", () => {
      // The upgrade command fetches the template, so it has to know it.
      const others = code.filter((path) => !/^scripts\/(upgrade|fetch-template)\./.test(path));
      assert.deepEqual(linesWith(LEFT_BEHIND, others), []);
    });

    it("has no doc that mentions what was left behind", () => {
      assert.deepEqual(linesWith(LEFT_BEHIND, docs), []);
    });

    it("has no dead link", () => {
      const links = docs.flatMap((page) =>
        [...read(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, to]) => ({ page, to })),
      );
      assert.ok(links.length > 10);
      assert.deepEqual(
        links.filter(({ page, to }) => !existsSync(join(project, dirname(page), to))),
        [],
      );
    });

    it("locks the versions that were tested, and no registry's address", () => {
      const advice = "create/template/package-lock.json is stale: run npm run create:lock";
      const { "": own, ...locked } = JSON.parse(read("package-lock.json")).packages;
      const tested = JSON.parse(read("package-lock.json", ROOT)).packages;
      const { dependencies, devDependencies } = JSON.parse(read("package.json"));
      assert.deepEqual(
        [own.dependencies, own.devDependencies],
        [dependencies, devDependencies],
        advice,
      );
      for (const [path, { integrity }] of Object.entries(locked)) {
        assert.equal(integrity, tested[path]?.integrity, `${advice} (${path})`);
      }
      for (const folder of [project, ROOT]) {
        assert.ok(!read("package-lock.json", folder).includes('"resolved"'));
      }
    });

    // npm install leaves out in silence what a registry lacks, and npm ci then refuses the lockfile.
    it("locks every platform's native packages, so that npm ci passes", async () => {
      for (const cwd of [project, ROOT]) {
        const copy = temporaryFolder();
        for (const file of ["package.json", "package-lock.json"]) {
          writeFileSync(join(copy, file), read(file, cwd));
        }
        const { status, output } = await run(["npm", "ci", "--dry-run"], { cwd: copy });
        assert.equal(status, 0, output);
      }
    });

    if (!blank) return;

    it("has no shop in its code, tests or packages", () => {
      assert.deepEqual(linesWith(SHOP_WORDS, code), []);
    });

    it("has no shop in its docs", () => {
      assert.deepEqual(linesWith(SHOP_WORDS, docs), []);
    });

    it("lists the template's resources, with the example in place of the shop", () => {
      const resourcesIn = (folder) =>
        /resources: \[(.*?)\]/s.exec(read("src/app.ts", folder))[1].match(/\w+/g);
      const ofEngine = resourcesIn(ROOT).filter(
        (name) => !OF_THE_SHOP.test(`src/resources/${name}/`),
      );
      assert.deepEqual(
        resourcesIn(project),
        [...ofEngine, "notes"],
        "Update create/blank/src/app.ts",
      );
    });
  });
}

describe("create-edge-orders", () => {
  const CREATE = ["node", join(ROOT, "create/index.js")];
  const THROUGH_NPM = ["npm", "exec", "--call", `node "${CREATE[1]}" api`];

  for (const [what, args, message] of [
    ["a name with an underscore", ["my_api"], /Cloudflare would refuse the name "my_api"/],
    ["a name that ends in a dash", ["api-"], /Cloudflare would refuse/],
    ["a name with no room for -staging", ["a".repeat(56)], /up to 55 letters/],
    ["a folder that is not empty", ["used"], /"used" is not empty: it holds "notes"/],
    ["a file", ["used/notes"], /cannot be used as a folder/],
    ["an unknown option", ["api", "--force"], /Unknown option '--force'.*Usage/s],
    ["two folders", ["my", "api"], /Name one folder/],
    ["no folder, with nobody to ask", [], /Name the project's folder/],
  ]) {
    it(`refuses ${what}, and writes nothing`, async () => {
      const cwd = temporaryFolder();
      mkdirSync(join(cwd, "used"));
      writeFileSync(join(cwd, "used/notes"), "mine");
      const { status, output } = await run([...CREATE, ...args], { cwd });
      assert.equal(status, 1);
      assert.match(output, message);
      assert.deepEqual(readdirSync(cwd, { recursive: true }), ["used", "used/notes"]);
      assert.equal(readFileSync(join(cwd, "used/notes"), "utf8"), "mine");
    });
  }

  it("takes the defaults with --yes, commits the template, and prints the next commands", async () => {
    const cwd = temporaryFolder();
    const { output } = await mustRun([...CREATE, "--yes", "--no-install"], { cwd });
    assert.match(output, /cd my-api\n +npm run dev/);
    const git = async (...args) =>
      (await mustRun(["git", "-C", "my-api", ...args], { cwd })).stdout;
    assert.match(await git("log", "--format=%s"), /^Start from template [\d.]+\n$/);
    assert.equal(await git("status", "--porcelain"), "");
    assert.ok(existsSync(join(cwd, "my-api/src/resources/orders")));
  });

  it("takes a folder that holds only what a system or an editor left, and keeps that", async () => {
    const cwd = join(temporaryFolder(), "api");
    const litter = [".DS_Store", "Thumbs.db", "desktop.ini"];
    const left = [...litter, "._api", ".idea/workspace.xml", ".vscode/settings.json", "api.iml"];
    for (const path of left) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), "mine");
    }
    await mustRun(["git", "init"], { cwd });
    await mustRun([...CREATE, ".", "--no-install"], { cwd });
    assert.match(readFileSync(join(cwd, "wrangler.toml"), "utf8"), /^name = "api"/);
    for (const path of left) assert.equal(readFileSync(join(cwd, path), "utf8"), "mine");
    const ignored = await mustRun(["git", "check-ignore", ...litter], { cwd });
    assert.deepEqual(ignored.stdout.trim().split("\n"), litter);
  });

  /** util-linux's `script` gives the scaffolder a terminal. */
  function startInTerminal(cwd) {
    const command = `stty cols 100 rows 40; exec node "${CREATE[1]}"`;
    return start(["script", "-qec", command, "/dev/null"], { cwd, stdin: "pipe" });
  }

  it("asks for what it was not given, and again after a bad name", async () => {
    const cwd = temporaryFolder();
    const create = startInTerminal(cwd);
    for (const [question, keys] of [
      [/Which folder/, "shop_\r"],
      [/would refuse/, "1\x7f\x7f\r"],
      [/Start from which/, "j\r"],
      [/Install the dependencies/, "n"],
      [/Start a git repository/, "n"],
    ]) {
      await create.waitFor(question, 20_000);
      create.stdin.write(keys);
    }
    assert.equal(await create.ended, 0);
    const has = (path) => existsSync(join(cwd, "shop", path));
    assert.deepEqual(["package.json", "node_modules", ".git"].map(has), [true, false, false]);
    assert.deepEqual(["src/resources/notes", "src/resources/orders"].map(has), [true, false]);
  });

  it("writes nothing after Ctrl-C at a question", async () => {
    const cwd = temporaryFolder();
    const create = startInTerminal(cwd);
    await create.waitFor(/Which folder/, 20_000);
    create.stdin.write("\x03");
    assert.equal(await create.ended, 130);
    assert.match(create.output, /Nothing was written/);
    assert.deepEqual(readdirSync(cwd), []);
  });

  const UNFINISHED = /The install did not finish, but the project is whole.*npm run dev/s;

  it("keeps the project, and says how to go on, when the install fails", async () => {
    const cwd = temporaryFolder();
    const env = { npm_config_offline: "true", npm_config_cache: temporaryFolder() };
    const { status, output } = await run(THROUGH_NPM, { cwd, env });
    assert.equal(status, 1);
    assert.match(output, /ENOTCACHED/);
    assert.match(output, UNFINISHED);
    assert.ok(existsSync(join(cwd, "api/wrangler.toml")));
  });

  it("keeps the project, and says how to go on, after Ctrl-C in the install", async () => {
    const cwd = temporaryFolder();
    const create = start(THROUGH_NPM, { cwd });
    await create.waitFor(/Installing dependencies/);
    create.signal("SIGINT");
    assert.notEqual(await create.ended, 0);
    assert.match(create.output, UNFINISHED);
    assert.ok(existsSync(join(cwd, "api/wrangler.toml")));
  });
});
