// A project's history holds each template that it has taken, untouched, as a commit of its own.
// Git can then merge a newer one, with the last as the base.
import { spawnSync } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const TRAILER = "Template-Tree: ";
const AUTHOR = { NAME: "create-edge-orders", EMAIL: "template@edge-orders.invalid" };

/** Nobody wrote these commits, and the user may not have told git a name yet. */
export const AS_TEMPLATE = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) =>
    Object.entries(AUTHOR).map(([part, value]) => [`GIT_${role}_${part}`, value]),
  ),
);

/**
 * @param {string} cwd
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function tryGit(cwd, args, env) {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
  const { status, stdout, stderr, error } = spawnSync("git", args, {
    ...options,
    encoding: "utf8",
  });
  return { ok: status === 0, output: stdout?.trimEnd(), reason: error?.message ?? stderr.trim() };
}

/** @type {(...parameters: Parameters<typeof tryGit>) => string} */
export function git(cwd, args, env) {
  const { ok, output, reason } = tryGit(cwd, args, env);
  if (!ok) throw new Error(`git ${args[0]} failed: ${reason}`);
  return output;
}

/**
 * Commits a generated project without touching the index, the files or any branch.
 * @param {string} cwd The project, which may be a folder of a larger repository.
 * @param {object} template
 * @param {(folder: string) => void} template.write
 * @param {string} template.title
 * @param {string} [template.parent] The template before it, whose migrations it keeps.
 */
export function commitTemplate(cwd, { write, title, parent }) {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "template-"));
  const prefix = git(cwd, ["rev-parse", "--show-prefix"]);
  const root = join(scratch.path, "files");
  write(join(root, prefix));

  const env = {
    GIT_DIR: git(cwd, ["rev-parse", "--absolute-git-dir"]),
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: join(scratch.path, "index"),
  };
  git(root, ["add", "--all", "--force"], env);
  // A project numbers its own migrations, so a merge must leave them alone.
  if (parent) git(root, ["reset", "--quiet", parent, "--", `${prefix}migrations`], env);
  const tree = git(root, ["write-tree"], env);

  const parents = parent ? ["-p", parent] : [];
  const message = ["-m", title, "-m", TRAILER + tree];
  return git(cwd, ["commit-tree", "--no-gpg-sign", ...parents, ...message, tree], AS_TEMPLATE);
}

/**
 * The last template that the project took. One that was amended or squashed with other work will
 * not do: a merge would take that work for the template's, and undo it.
 * @param {string} cwd
 * @param {string} stampFile
 */
export function findTemplateCommit(cwd, stampFile) {
  /** @param {string} commit */
  const stampIn = (commit) => tryGit(cwd, ["rev-parse", `${commit}:./${stampFile}`]).output;
  const log = git(cwd, ["log", "-z", "--topo-order", `--grep=^${TRAILER}`, "--format=%H %T %B"]);
  return log
    .split("\0")
    .map((entry) => ({ entry, commit: String(entry.split(" ")[0]), tree: entry.split(" ")[1] }))
    .find(
      ({ entry, commit, tree }) =>
        entry.includes(TRAILER + tree) && stampIn(commit) === stampIn("HEAD"),
    )?.commit;
}
