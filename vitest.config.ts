import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";

// Nothing leaves the machine during tests.
process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

export default defineConfig({
  plugins: [
    cloudflareTest({
      verbose: false,
      wrangler: { configPath: "./wrangler.toml" },
      miniflare: {
        bindings: {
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
    include: ["test/**/*.test.js"],
    globalSetup: ["test/support/node-side.js"],
    setupFiles: ["test/support/setup.js"],
    // Loading the Worker afresh for each file would take longer than the tests.
    isolate: false,
    maxWorkers: 2,
    testTimeout: 30_000,
    restoreMocks: true,
    // The Worker's line for a request that a file makes before its first test.
    onConsoleLog: (line) => !line.startsWith('{"request_id"'),
  },
});
