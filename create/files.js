import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The root of this package, which is the template. */
export const PACKAGE = join(import.meta.dirname, "..");

/** In a project: which template it came from. */
export const STAMP = "template.json";

/** @param {string} path */
export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @param {unknown} value */
export const toJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** @param {string} root */
export const migrationsIn = (root) =>
  globSync("*.sql", { cwd: join(root, "migrations") })
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(root, "migrations", name), "utf8") }));
