// `npm run create:lock`: npm never packs the root's lockfile, so a new project's is kept in
// template/. It is the root's, less what the project does not use. Run this when that changes.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toJson } from "./files.js";
import { manifestOf } from "./manifest.js";

using folder = mkdtempDisposableSync(join(tmpdir(), "lock-"));
const cwd = folder.path;
writeFileSync(join(cwd, "package.json"), toJson(manifestOf("edge-orders")));
cpSync("package-lock.json", join(cwd, "package-lock.json"));
const install = ["install", "--package-lock-only", "--omit-lockfile-registry-resolved"];
execFileSync(process.execPath, [String(process.env.npm_execpath), ...install], { cwd });
cpSync(join(cwd, "package-lock.json"), "create/template/package-lock.json");
