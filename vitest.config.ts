import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-plugin";
import { defineConfig } from "vitest/config";

// Nothing leaves the machine during tests.
process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";

export default defineConfig({
  plugins: [
    cloudflareTest({
      wrangler: { configPath: "./wrangler.toml" },
      miniflare: {
        bindings: { TEST_MIGRATIONS: await readD1Migrations("./migrations") },
        d1Databases: ["DB", "UNMIGRATED_DB"],
      },
    }),
  ],
  test: {
    include: ["test/**/*.test.js"],
    setupFiles: ["test/support/setup.js"],
    // Loading the Worker afresh for each file would take longer than the tests.
    isolate: false,
    maxWorkers: 2,
    testTimeout: 30_000,
    restoreMocks: true,
  },
});
