// `create-edge-orders --upgrade`: merges this package into the project in the current folder.
// The project's own scripts/upgrade.ts fetches the package before this, and finishes after it.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import template from "../../package.json" with { type: "json" };
import { fetchTemplate } from "../../scripts/fetch-template.js";
import { shopTables } from "../blank.js";
import { migrationsIn, PACKAGE, readJson, STAMP, toJson } from "../files.js";
import { AS_TEMPLATE, commitTemplate, findTemplateCommit, git, tryGit } from "../git.js";
import { writeProject } from "../project.js";
import { mergeTemplate } from "./merge.js";

/**
 * Throws what stands in the way, having changed nothing. Returns the exit status.
 * @param {string} cwd
 * @param {string} [from] The template that the project last took, if its history lacks it.
 */
export function upgrade(cwd, from) {
  requireCleanTree(cwd);
  const stamp = existsSync(join(cwd, STAMP)) ? readJson(join(cwd, STAMP)) : undefined;
  // 0.1.0 left no stamp.
  const project = stamp ?? {
    name: readJson(join(cwd, "package.json")).name,
    blank: false,
    firstVersion: "0.1.0",
  };

  const found = stamp && findTemplateCommit(cwd, STAMP);
  if (!found && !from) throw new Error(historyIsGone(stamp?.version));
  const last = found ? { ...stamp, commit: found } : recreate(cwd, project, String(from));
  if (last.version.localeCompare(template.version, "en", { numeric: true }) > 0) {
    throw new Error(
      `The project has template ${last.version}, which is newer than ${template.version}.`,
    );
  }

  const title = `Take template ${template.version}`;
  const write = (/** @type {string} */ folder) => writeProject(folder, project);
  const next = commitTemplate(cwd, { write, title, parent: last.commit });
  if (tryGit(cwd, ["diff", "--quiet", last.commit, next]).ok) {
    console.log(`The project already has this template, ${template.version}.`);
    return 0;
  }
  if (!found) {
    const record = ["-s", "ours", "--allow-unrelated-histories", "--no-verify", "--no-gpg-sign"];
    git(
      cwd,
      ["merge", ...record, "-m", `Record template ${last.version}`, last.commit],
      AS_TEMPLATE,
    );
  }

  const conflicts = mergeTemplate(cwd, { base: last.commit, next });
  const migrations = migrationsIn(PACKAGE);
  const pending = {
    commit: next,
    version: template.version,
    leftOut: project.blank ? shopTables() : [],
    known: migrations.filter(({ name }) => name <= last.lastMigration),
    added: migrations.filter(({ name }) => name > last.lastMigration),
  };
  writeFileSync(
    resolve(cwd, git(cwd, ["rev-parse", "--git-path", "upgrade.json"])),
    toJson(pending),
  );
  console.log(changesSince(last.version));

  if (conflicts.length === 0) {
    const finish = ["scripts/upgrade.ts", "--continue"];
    return spawnSync(process.execPath, finish, { cwd, stdio: "inherit" }).status ?? 1;
  }
  console.error(`You and the template have both changed these files:

${conflicts.map((path) => `  ${path}`).join("\n")}

Settle each one and \`git add\` it, then run \`npm run upgrade -- --continue\`.
To go back, run \`git merge --abort\`.`);
  return 1;
}

/** @param {string} cwd */
function requireCleanTree(cwd) {
  if (!tryGit(cwd, ["rev-parse", "--verify", "HEAD"]).ok) {
    throw new Error(
      "An upgrade is a git merge. Run `git init`, commit the project, and try again.",
    );
  }
  const changes = git(cwd, ["status", "--short", "--untracked-files=normal"]);
  if (changes) {
    throw new Error(`There is uncommitted work. Commit or stash it, and try again.\n${changes}`);
  }
}

/** @param {string} [version] */
const historyIsGone = (version = "that it was made from") =>
  `The project's history has no untouched commit of template ${version}, which the merge needs.
In a shallow clone, run \`git fetch --unshallow\`. Otherwise name that template, and it is made
again: add \`--from <its package, tarball or git URL#commit>\` to this command.`;

/**
 * Runs the older template's own scaffolder, and commits what it writes.
 * @param {string} cwd
 * @param {import("../project.js").Project & { version?: string }} project
 * @param {string} source
 */
function recreate(cwd, { name, blank, version: wanted }, source) {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "upgrade-"));
  const older = fetchTemplate(source, scratch.path);
  const { version } = readJson(join(older, "package.json"));
  if (wanted && version !== wanted) {
    throw new Error(`--from names template ${version}, but the project has ${wanted}.`);
  }
  const made = join(scratch.path, "made", name);
  const options = ["--yes", "--no-install", "--no-git", ...(blank ? ["--blank"] : [])];
  execFileSync(process.execPath, [join(older, "create/index.js"), made, ...options]);

  const write = (/** @type {string} */ folder) => cpSync(made, folder, { recursive: true });
  const commit = commitTemplate(cwd, { write, title: `Start from template ${version}` });
  return { commit, version, lastMigration: migrationsIn(older).at(-1)?.name };
}

/** @param {string} version */
function changesSince(version) {
  const sections = readFileSync(join(PACKAGE, "CHANGELOG.md"), "utf8")
    .split(/^(?=## )/m)
    .slice(1);
  const end = sections.findIndex((section) => section.split(/\s/)[1] === version);
  const newer = sections.slice(0, end < 0 ? undefined : end).join("");
  return `\nWhat has changed since ${version}:\n\n${newer || "The changelog lists nothing.\n"}`;
}
