// Runs the project's own wrangler, with no shell in between.
import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { fileURLToPath, URL } from "node:url";
import { unstable_readConfig } from "wrangler";
import { fail } from "./cli.ts";

export const WRANGLER = fileURLToPath(
  new URL("bin/wrangler.js", import.meta.resolve("wrangler/package.json")),
);

export const LOGIN_ADVICE =
  "If you are not logged in, run `npx wrangler login`, or set CLOUDFLARE_API_TOKEN. " +
  "With several accounts, set CLOUDFLARE_ACCOUNT_ID too.";

/** Gives wrangler's output if `stdio` pipes it. If wrangler fails, the command ends. */
export function wrangler(args: string[], failure: string, options: SpawnSyncOptions = {}): string {
  const { status, stdout } = spawnSync(process.execPath, [WRANGLER, ...args], {
    stdio: "inherit",
    ...options,
  });
  const output = stdout?.toString() ?? "";
  return status === 0 ? output : fail(`${output}${failure}`);
}

/** An empty name means the top level of wrangler.toml. With no name at all, wrangler warns. */
export const envOption = (env: string | undefined): string => `--env=${env ?? ""}`;

/** wrangler.toml as an environment sees it. */
export function readConfig(env: string | undefined) {
  try {
    const { vars, d1_databases } = unstable_readConfig({ env });
    const database = d1_databases.find(({ binding }) => binding === "DB");
    return { vars, database: database ?? fail("wrangler.toml binds no database as DB.") };
  } catch (error) {
    fail((error as Error).message);
  }
}
