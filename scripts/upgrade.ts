// `npm run upgrade`: fetches a newer template, which merges itself in, and then finishes the merge.
// It imports no package at the top, since the merge may be what makes one installable.
import "./require-node.js";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempDisposableSync, readFileSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { fail, readArguments } from "./cli.ts";
import { fetchTemplate } from "./fetch-template.js";

const USAGE = "npm run upgrade -- <package or git URL> [--from <the older one>], or -- --continue";
const AGAIN = "Then run `npm run upgrade -- --continue`, or `git merge --abort` to go back.";

const { values, positionals } = readArguments(
  USAGE,
  { from: { type: "string" }, continue: { type: "boolean" } },
  { allowPositionals: true },
);
const [source, ...others] = positionals;
if (others.length > 0 || Boolean(source) === Boolean(values.continue)) fail(`Usage: ${USAGE}`);

const git = (...args: string[]): string => execFileSync("git", args, { encoding: "utf8" }).trim();
const askGit = (...args: string[]): string => String(spawnSync("git", args).stdout).trim();

try {
  if (source) process.exitCode = merge(source);
  else await finish();
} catch (error) {
  fail((error as Error).message);
}

function merge(template: string): number {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "upgrade-"));
  const entry = join(fetchTemplate(template, scratch.path), "create/index.js");
  const options = ["--upgrade", ...(values.from ? ["--from", values.from] : [])];
  return spawnSync(process.execPath, [entry, ...options], { stdio: "inherit" }).status ?? 1;
}

async function finish(): Promise<void> {
  const note = askGit("rev-parse", "--git-path", "upgrade.json");
  const pending = existsSync(note) && JSON.parse(readFileSync(note, "utf8"));
  const isMerging =
    pending && askGit("rev-parse", "-q", "--verify", "MERGE_HEAD") === pending.commit;
  // The person who settled the conflicts may have committed them already.
  const isMerged = pending && askGit("merge-base", "HEAD", pending.commit) === pending.commit;
  if (!isMerging && !isMerged) throw new Error("No upgrade is under way.");

  const conflicts = git("diff", "--name-only", "--diff-filter=U");
  if (conflicts) throw new Error(`Settle these, and \`git add\` them:\n${conflicts}\n${AGAIN}`);

  const install = "npm install --include=dev --include=optional --no-audit --no-fund";
  if (spawnSync(install, { shell: true, stdio: "inherit" }).status !== 0) {
    throw new Error(`The install failed. Fix what npm says above. ${AGAIN}`);
  }
  const { migrateToTemplate } = await import("./migrations/from-template.ts");
  const { report, isComplete } = await Promise.try(migrateToTemplate, pending).catch(
    ({ message }: Error) => {
      throw new Error(`${message}\n${AGAIN}`);
    },
  );
  if (!isComplete) {
    rmSync(note);
    throw new Error(report.join("\n"));
  }
  for (const line of report) console.log(line);

  git("add", "migrations", "package-lock.json");
  rmSync(note);
  const identity = askGit("var", "GIT_COMMITTER_IDENT")
    ? []
    : ["-c", `user.name=${userInfo().username}`, "-c", "user.email=upgrade@localhost"];
  git(...identity, "commit", "--allow-empty", "-qm", `Upgrade to template ${pending.version}`);
  console.log(`
Upgraded to ${pending.version}, and committed. Follow any step above that applies to you, then run
\`npm run check\` and \`npm test\`. No database has been changed yet.`);
}
