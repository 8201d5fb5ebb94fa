// Writes a new project: this package's files, less its own tooling, under the project's name.
import { cpSync, existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import template from "../package.json" with { type: "json" };
import { layBlankOver, SHOP_PACKAGES, SHOP_PATHS } from "./blank.js";
import { migrationsIn, PACKAGE, STAMP, toJson } from "./files.js";
import { manifestOf } from "./manifest.js";

/** A new project has no scaffolder, no benchmark, and no data from an earlier release. */
const TOOLING_PATHS = [
  "create",
  "CHANGELOG.md",
  "docs/console.png",
  "docs/contributing.md",
  "docs/performance.md",
  "test/upgrade",
];

/**
 * @typedef {object} Project
 * @property {string} name
 * @property {boolean} blank
 * @property {string} [firstVersion] The template that it was first made from.
 */

/**
 * The same project always comes out the same, which an upgrade relies on.
 * @param {string} folder
 * @param {Project} project
 */
export function writeProject(folder, { name, blank, firstVersion = template.version }) {
  const leftOut = [...TOOLING_PATHS, ...(blank ? SHOP_PATHS : [])].map((path) =>
    join(PACKAGE, path),
  );
  /** @type {(from: string, to?: string) => void} */
  const copy = (from, to = from) =>
    cpSync(join(PACKAGE, from), join(folder, to), {
      recursive: true,
      force: false,
      filter: (path) => !leftOut.includes(path),
    });
  /** @type {(path: string, change: (text: string) => string) => void} */
  const edit = (path, change) =>
    writeFileSync(join(folder, path), change(readFileSync(join(folder, path), "utf8")));

  for (const path of template.files) if (path !== ".gitignore") copy(path);
  // npm renames .gitignore when it unpacks a package.
  copy(existsSync(join(PACKAGE, ".gitignore")) ? ".gitignore" : ".npmignore", ".gitignore");
  copy("create/template", ".");
  if (blank) layBlankOver(folder);
  else edit("README.md", (text) => text + SHOP_PAGES);

  const unused = blank ? SHOP_PACKAGES : [];
  writeFileSync(join(folder, "package.json"), toJson(manifestOf(name, unused)));
  edit("package-lock.json", (text) => withoutPackages(text, unused));

  const named = ["wrangler.toml", "package-lock.json", "README.md", "src/**/*.ts"];
  for (const path of globSync(named, { cwd: folder })) {
    edit(path, (text) => text.replaceAll("edge-orders", name));
  }
  // Only a project that has deployed a Durable Object class needs the line that deletes it.
  if (firstVersion !== "0.1.0")
    edit("wrangler.toml", (text) => text.replace(/^#.*\n.*state = "deleted".*\n/gm, ""));
  edit("scripts/tsconfig.json", (text) => text.replace(/"include".*\]/s, '"include": ["."]'));
  edit("src/app.ts", (text) => text.replace('"Edge Orders"', `"${titleOf(name)}"`));
  edit("src/core/access/secret.ts", (text) => text.replace('"eo_"', `"${keyPrefixOf(name)}"`));

  const lastMigration = migrationsIn(PACKAGE).at(-1)?.name;
  const stamp = {
    template: template.name,
    version: template.version,
    firstVersion,
    lastMigration,
    name,
    blank,
  };
  writeFileSync(join(folder, STAMP), toJson(stamp));
}

const SHOP_PAGES =
  "| [The shop](docs/shop.md), [Payments](docs/payments.md) | The example API, and how to take it out |\n";

/**
 * @param {string} lockText
 * @param {string[]} names Packages that bring no others with them.
 */
function withoutPackages(lockText, names) {
  const lock = JSON.parse(lockText);
  for (const name of names) {
    delete lock.packages[""].dependencies[name];
    delete lock.packages[`node_modules/${name}`];
  }
  return toJson(lock);
}

/** @param {string} name */
const titleOf = (name) =>
  name.replace(/-+/g, " ").replace(/\bapi\b|\b[a-z]/g, (letters) => letters.toUpperCase());

/** @param {string} name */
const keyPrefixOf = (name) => `${name.replaceAll("-", "").slice(0, 12)}_`;
