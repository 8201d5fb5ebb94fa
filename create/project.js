// Writes a new project: this package's files, less its own tooling, under the project's name.
import { cpSync, existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import template from "../package.json" with { type: "json" };
import { withoutTooling } from "./docs.js";
import { manifestOf, toJson } from "./manifest.js";

const PACKAGE = join(import.meta.dirname, "..");
/** A new project has no benchmark, and no data from an earlier release. */
const LEFT_OUT = ["docs/performance.md", "test/upgrade"].map((path) => join(PACKAGE, path));

/**
 * @param {string} folder
 * @param {string} name
 */
export function writeProject(folder, name) {
  /** @type {(from: string, to?: string) => void} */
  const copy = (from, to = from) =>
    cpSync(join(PACKAGE, from), join(folder, to), {
      recursive: true,
      force: false,
      filter: (path) => !LEFT_OUT.includes(path),
    });
  /** @type {(path: string, change: (text: string) => string) => void} */
  const edit = (path, change) =>
    writeFileSync(join(folder, path), change(readFileSync(join(folder, path), "utf8")));
  /** @param {string} text */
  const rename = (text) => text.replaceAll("edge-orders", name);

  for (const path of template.files) {
    if (!["create", ".gitignore"].includes(path)) copy(path);
  }
  // npm renames .gitignore when it unpacks a package.
  copy(existsSync(join(PACKAGE, ".gitignore")) ? ".gitignore" : ".npmignore", ".gitignore");
  copy("create/template", ".");
  writeFileSync(join(folder, "package.json"), toJson(manifestOf(name)));

  const named = ["wrangler.toml", "package-lock.json", "README.md", "src/**/*.ts"];
  for (const path of globSync(named, { cwd: folder })) edit(path, rename);
  edit("scripts/tsconfig.json", (text) => text.replace(', "../bench", "../create"', ""));
  edit("src/app.ts", (text) => text.replace('"Edge Orders"', `"${titleOf(name)}"`));
  for (const path of globSync(["AGENTS.md", "docs/*.md"], { cwd: folder })) {
    edit(path, (text) => rename(withoutTooling(text)));
  }
}

/** @param {string} name */
const titleOf = (name) =>
  name.replace(/-+/g, " ").replace(/\bapi\b|\b[a-z]/g, (letters) => letters.toUpperCase());
