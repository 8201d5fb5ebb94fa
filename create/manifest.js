import { readFileSync } from "node:fs";

/** This package's package.json, which is the template's too. */
export const template = JSON.parse(readFileSync(`${import.meta.dirname}/../package.json`, "utf8"));

/** What only the scaffolder, the benchmark and the end-to-end tests use. */
const LEFT_OUT = {
  scripts: ["bench", "prebench", "test:e2e", "pretest:e2e", "create:lock"],
  dependencies: ["@clack/prompts"],
  devDependencies: ["@modelcontextprotocol/client", "esbuild", "miniflare", "playwright-core"],
};

/** @param {keyof typeof LEFT_OUT} section */
const kept = (section) =>
  Object.fromEntries(
    Object.entries(template[section]).filter(([key]) => !LEFT_OUT[section].includes(key)),
  );

/**
 * The package.json of a new project.
 * @param {string} name
 */
export const manifestOf = (name) => ({
  name,
  version: template.version,
  private: true,
  type: template.type,
  scripts: {
    ...kept("scripts"),
    check: template.scripts.check.replace(/ && tsc -p (bench|create)/g, ""),
  },
  dependencies: kept("dependencies"),
  devDependencies: kept("devDependencies"),
  allowScripts: template.allowScripts,
  scarfSettings: template.scarfSettings,
  cloudflare: template.cloudflare,
});

/** @param {unknown} value */
export const toJson = (value) => `${JSON.stringify(value, null, 2)}\n`;
