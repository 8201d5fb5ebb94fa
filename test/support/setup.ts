import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, vi } from "vitest";
import { logLines } from "./logs.ts";
import "./runner.ts";

await applyD1Migrations(env.DB, env.TEST_MIGRATIONS);

beforeEach(({ onTestFailed }) => {
  logLines.length = 0;
  // An answer never shows what lies behind a 500.
  onTestFailed(() => {
    const line = logLines.findLast((logged) => logged.includes('"cause"'));
    if (line) console.warn(`The Worker last logged this fault: ${line}`);
  });
  for (const level of ["log", "error"] as const) {
    const print = console[level];
    // The Worker's lines are JSON. Anything else is somebody debugging.
    vi.spyOn(console, level).mockImplementation((...parts) =>
      /^\{"(request_id|job)"/.test(parts[0]) ? logLines.push(parts[0]) : print(...parts),
    );
  }
});
