// Runs before every command, so that each works on a fresh clone. With nothing to do it is silent.
// It is plain JavaScript with no dependencies, because it may find Node 20 and no node_modules.
import { spawnSync } from "node:child_process";
import { existsSync, linkSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";

const NODE_MAJOR = 24;
/** Outside node_modules, which `npm ci` empties. */
const NODE_FOLDER = resolve(".node");
const isWindows = process.platform === "win32";
/** npm puts this folder first on the PATH of every script. */
const NODE_LINK = resolve("node_modules/.bin", isWindows ? "node.exe" : "node");

/** Wrangler needs 22.19, and the scripts need a Node that runs TypeScript. */
function isNodeCurrent() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major >= NODE_MAJOR || (major === 22 && minor >= 19);
}

/** @param {string} path */
const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined);

const { "": locked, ...lockedPackages } = readJson("package-lock.json")?.packages ?? {};

const isLockCurrent = ["dependencies", "devDependencies"].every((kind) =>
  isDeepStrictEqual(readJson("package.json")[kind], locked?.[kind]),
);

// npm writes its own copy of the lock last, so an install that was cut short has none.
const isLockInstalled =
  existsSync("node_modules/.package-lock.json") &&
  Object.entries(lockedPackages).every(
    ([path, entry]) =>
      !isNeededHere(entry) || readJson(`${path}/package.json`)?.version === entry.version,
  );

/**
 * Native binaries are optional packages, which npm skips in silence under too old a Node.
 * @param {{ link?: true, optional?: true, os?: string[], cpu?: string[], libc?: string[] }} entry
 */
function isNeededHere({ link, optional, os, cpu, libc }) {
  if (!optional) return !link;
  return os?.includes(process.platform) && cpu?.includes(process.arch) && !libc?.includes("musl");
}

/**
 * Output goes to stderr, so that a command's own output can be piped.
 * @param {string} program
 * @param {string[]} args
 * @param {string} failure
 */
function run(program, args, failure) {
  if (spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0) return;
  console.error(failure);
  process.exit(1);
}

/**
 * @param {string} node
 * @param {string[]} args
 * @param {string} failure
 */
function npmInstall(node, args, failure) {
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error("Start this script through npm: npm run setup");
  run(node, [npm, "install", "--no-audit", "--no-fund", ...args], failure);
}

/** @param {string} program */
const runs = (program) => spawnSync(program, ["--version"]).status === 0;

const findOwnNode = () =>
  ["bin/node", "node.exe", "node_modules/node/bin/node.exe", "node_modules/node/bin/node"]
    .map((path) => join(NODE_FOLDER, path))
    .find(runs);

function installOwnNode() {
  console.error(
    `Node ${process.versions.node} is too old for the tools. Installing Node ${NODE_MAJOR} in ` +
      ".node/ and linking it into node_modules/.bin, for this project only.",
  );
  const failure = `Could not install Node ${NODE_MAJOR}. Try again, or install it yourself.`;
  rmSync(NODE_FOLDER, { recursive: true, force: true });
  if (runs("micromamba")) {
    const source = ["--override-channels", "--channel", "conda-forge", `nodejs=${NODE_MAJOR}`];
    run("micromamba", ["create", "--yes", "--quiet", "--prefix", NODE_FOLDER, ...source], failure);
  } else {
    npmInstall(process.execPath, ["--prefix", NODE_FOLDER, `node@${NODE_MAJOR}`], failure);
  }
  const node = findOwnNode();
  if (!node) throw new Error(failure);
  return node;
}

const node = isNodeCurrent() ? process.execPath : (findOwnNode() ?? installOwnNode());

if (!isLockCurrent || !isLockInstalled) {
  console.error("Installing dependencies.");
  // Install scripts look for node on the PATH.
  process.env.PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
  const failure = "Could not install the dependencies. Mend what npm says above, and try again.";
  const lockOptions = isLockCurrent ? ["--no-save", "--prefer-offline"] : [];
  npmInstall(node, ["--include=dev", "--include=optional", ...lockOptions], failure);
}

if (node.startsWith(NODE_FOLDER) && !existsSync(NODE_LINK)) {
  rmSync(NODE_LINK, { force: true });
  // On Windows, a symbolic link needs an administrator.
  (isWindows ? linkSync : symlinkSync)(node, NODE_LINK);
}
