// Runs before every command, so that each works on a fresh clone. With nothing to do it is silent.
import "./require-node.js";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** @param {string} path */
const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

const { "": _project, ...locked } = readJson("package-lock.json").packages ?? {};

// Native binaries are optional packages, which npm may have skipped in silence.
const isOutdated = Object.entries(locked).some(([path, { version, optional, os, cpu, libc }]) => {
  const isNative = os?.includes(process.platform) && cpu?.includes(process.arch);
  const isNeeded = version && (!optional || (isNative && !libc?.includes("musl")));
  return isNeeded && readJson(`${path}/package.json`).version !== version;
});

// npm writes its own copy of the lock last, so an install that was cut short has none.
if (isOutdated || !existsSync("node_modules/.package-lock.json")) {
  console.error("Installing dependencies.");
  const install = "npm install --no-save --include=dev --include=optional --no-audit --no-fund";
  // Output goes to stderr, so that a command's own output can be piped.
  if (spawnSync(`${install} --prefer-offline`, { shell: true, stdio: [0, 2, 2] }).status !== 0) {
    console.error("Could not install the dependencies. Fix what npm says above, and try again.");
    process.exit(1);
  }
}
