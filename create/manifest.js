// This package's package.json is the template's too.
import template from "../package.json" with { type: "json" };

/** What only the scaffolder, the benchmark and the end-to-end tests use. */
const TOOLING_SCRIPTS = ["bench", "prebench", "test:e2e", "pretest:e2e", "create:lock"];
const TOOLING_PACKAGES = [
  "@anthropic-ai/sdk",
  "@google/genai",
  "@modelcontextprotocol/client",
  "@modelcontextprotocol/conformance",
  "axe-core",
  "esbuild",
  "miniflare",
  "openai",
  "orval",
  "playwright-core",
];

/** Here they are devDependencies, or npm would download them just to run the scaffolder. */
const WORKER_PACKAGES = [
  "@hono/zod-openapi",
  "@modelcontextprotocol/server",
  "@noble/hashes",
  "dinero.js",
  "drizzle-orm",
  "es-toolkit",
  "hono",
  "iso-3166",
  "jsonc-parser",
  "quick-lru",
  "standardwebhooks",
  "stripe",
  "zod",
];

/**
 * @template Value
 * @param {Record<string, Value>} section
 * @param {(key: string) => boolean} keeps
 */
const pick = (section, keeps) =>
  Object.fromEntries(Object.entries(section).filter(([key]) => keeps(key)));

/**
 * The package.json of a new project.
 * @param {string} name
 * @param {string[]} [unused] Packages to leave out.
 */
export const manifestOf = (name, unused = []) => ({
  name,
  version: "0.1.0",
  private: true,
  type: template.type,
  imports: template.imports,
  engines: template.engines,
  scripts: pick(template.scripts, (key) => !TOOLING_SCRIPTS.includes(key)),
  dependencies: pick(
    template.devDependencies,
    (key) => WORKER_PACKAGES.includes(key) && !unused.includes(key),
  ),
  devDependencies: pick(
    template.devDependencies,
    (key) => ![...WORKER_PACKAGES, ...TOOLING_PACKAGES].includes(key),
  ),
  // Only @google/genai brings protobufjs.
  allowScripts: pick(template.allowScripts, (key) => key !== "protobufjs"),
  cloudflare: template.cloudflare,
});
