// Merges a template's commit into the project, and settles the conflicts that are not real ones.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { toJson } from "../files.js";
import { AS_TEMPLATE, git, tryGit } from "../git.js";

const CONFLICT = Symbol("conflict");

/**
 * Leaves the merge uncommitted. Returns the files that a person must still settle.
 * @param {string} cwd
 * @param {{ base: string, next: string }} commits
 */
export function mergeTemplate(cwd, { base, next }) {
  const removed = foldersRemovedSince(cwd, base);
  // A folder that the project has renamed is its own by now, and gains no files.
  const merge = tryGit(
    cwd,
    ["-c", "merge.directoryRenames=false", "merge", "--no-ff", "--no-commit", next],
    AS_TEMPLATE,
  );
  if (!tryGit(cwd, ["rev-parse", "--verify", "MERGE_HEAD"]).ok) throw new Error(merge.reason);

  if (removed.length > 0) git(cwd, ["rm", "-rfq", "--ignore-unmatch", "--", ...removed]);
  const conflicts = () =>
    pathsOf(cwd, ["diff", "-z", "--name-only", "--relative", "--diff-filter=U"]);

  for (const file of conflicts().filter((path) => /^package(-lock)?\.json$/.test(path))) {
    const sides = [base, "HEAD", next].map((commit) =>
      tryGit(cwd, ["show", `${commit}:./${file}`]),
    );
    if (!sides.every(({ ok }) => ok)) continue;
    const [before, ours, theirs] = sides.map(({ output }) => JSON.parse(output));
    // The install that follows puts the lock right, whichever side it has taken.
    const merged = mergeJson(before, ours, theirs, file === "package-lock.json");
    if (merged === CONFLICT) continue;
    writeFileSync(join(cwd, file), toJson(merged));
    git(cwd, ["add", file]);
  }
  return conflicts();
}

/** @type {(cwd: string, args: string[]) => string[]} */
const pathsOf = (cwd, args) => git(cwd, args).split("\0").filter(Boolean);

/**
 * A folder that the project has dropped, such as a resource, stays out, new files and all.
 * @param {string} cwd
 * @param {string} base
 */
function foldersRemovedSince(cwd, base) {
  /** @param {string} commit */
  const foldersIn = (commit) =>
    new Set(pathsOf(cwd, ["ls-tree", "-z", "-r", "-d", "--name-only", commit]));
  const removed = foldersIn(base).difference(foldersIn("HEAD"));
  return [...removed].filter((folder) => !removed.has(dirname(folder)));
}

/**
 * Member by member, since git sees a conflict in changes to neighbouring lines.
 * @type {(before: unknown, ours: unknown, theirs: unknown, theirsWins: boolean) => unknown}
 */
function mergeJson(before, ours, theirs, theirsWins) {
  if (isDeepStrictEqual(before, theirs) || isDeepStrictEqual(ours, theirs)) return ours;
  if (isDeepStrictEqual(before, ours)) return theirs;
  const isObject = [ours, theirs].every((side) => side?.constructor === Object);
  // A locked package is one fact: its version and its hash go together.
  if (!isObject || (theirsWins && "integrity" in Object(theirs))) {
    return theirsWins ? theirs : CONFLICT;
  }
  const members = Object.keys({ ...Object(theirs), ...Object(ours) }).map((name) => [
    name,
    mergeJson(Object(before)[name], Object(ours)[name], Object(theirs)[name], theirsWins),
  ]);
  return members.some(([, value]) => value === CONFLICT) ? CONFLICT : Object.fromEntries(members);
}
