import { globSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";
import { unstable_getVarsForDev, unstable_readConfig } from "wrangler";

// Nothing leaves the machine during tests.
process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

const configPath = "./wrangler.toml";
const { vars } = unstable_readConfig({ config: configPath });
const ownSettings = unstable_getVarsForDev(configPath, undefined, vars, undefined, true);

// Each runs in Node before the tests, and may name large packages to load as one file.
const setUps = globSync("test/**/*.global.ts");
const bundled = await Promise.all(
  setUps.map(async (path) => (await import(pathToFileURL(path).href)).BUNDLED ?? []),
);

export default defineConfig({
  plugins: [
    cloudflareTest({
      verbose: false,
      wrangler: { configPath },
      miniflare: {
        bindings: {
          // Tests run on the defaults, and must never reach a receiver that .dev.vars names.
          ...Object.fromEntries(Object.keys(ownSettings).map((name) => [name, ""])),
          // A test holds wrangler.toml to leaving this one off.
          SANDBOX: String(vars.SANDBOX ?? ""),
          TEST_MIGRATIONS: await readD1Migrations("./migrations"),
          // Set these in the shell for a longer or a different run of the generated tests.
          TEST_RUNS: process.env.TEST_RUNS ?? "",
          TEST_SEED: process.env.TEST_SEED ?? "",
        },
        d1Databases: ["DB", "UNMIGRATED_DB"],
      },
    }),
  ],
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: ["test/support/node-side.ts", ...setUps],
    setupFiles: ["test/support/setup.ts"],
    // Loading the Worker afresh for each file would take longer than the tests.
    isolate: false,
    maxWorkers: 2,
    deps: { optimizer: { ssr: { enabled: true, include: bundled.flat() } } },
    testTimeout: 30_000,
    restoreMocks: true,
    // The plugin drops a cached module's source map, so failures would show the wrong lines.
    fsModuleCache: false,
    // The Worker's line for a request that a file makes before its first test.
    onConsoleLog: (line) => !line.startsWith('{"request_id"'),
  },
});
