// Runs drizzle-kit on a copy of migrations/.
import { type StdioOptions, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath, URL } from "node:url";
import { Refusal } from "./refusal.ts";
import type { Snapshot } from "./snapshot.ts";

const DRIZZLE_KIT = fileURLToPath(new URL("bin.cjs", import.meta.resolve("drizzle-kit")));

export interface DraftOptions {
  /** Follows the number in the file's name. */
  name?: string;
  /** Makes an empty migration, for SQL written by hand. */
  custom?: boolean;
  /** Refuses if a migration is needed, in place of writing it. */
  check?: boolean;
}

export interface Draft {
  file: string;
  metaFolder: string;
  previous: Snapshot;
  next: Snapshot;
}

/** Gives nothing if the tables have not changed. */
export function draftMigration(
  project: string,
  scratch: string,
  { name, custom, check }: DraftOptions,
): Draft | undefined {
  if (name !== undefined && !/^[\p{L}\p{N}_. -]+$/u.test(name)) {
    throw new Refusal("--name takes letters, digits, spaces, dots, _ and -, as in add_notes.");
  }
  const out = join(scratch, "migrations");
  mkdirSync(join(project, "migrations"), { recursive: true });
  cpSync(join(project, "migrations"), out, { recursive: true });
  const config = resolve(scratch, "drizzle.config.ts");
  writeFileSync(
    config,
    `import config from ${JSON.stringify(resolve(project, "drizzle.config.ts"))};
    export default { ...config, out: ${JSON.stringify(relative(project, out))} };`,
  );
  const args = [DRIZZLE_KIT, "generate", `--config=${config}`];
  if (name) args.push(`--name=${name}`);
  if (custom) args.push("--custom");
  const generate = (stdio: StdioOptions) =>
    spawnSync(process.execPath, args, { cwd: project, stdio, encoding: "utf8" });

  // drizzle-kit exits with 0 when it fails, so its words and its files decide.
  const known = new Set(readdirSync(out));
  const newFile = () => readdirSync(out).find((file) => file.endsWith(".sql") && !known.has(file));
  const { stdout, stderr } = generate("pipe");
  if (stdout.includes("No schema changes")) return undefined;
  const mustAsk = stderr.includes("require a TTY");
  if (!mustAsk && !newFile()) {
    throw new Refusal(`${stdout}${stderr}\ndrizzle-kit failed. Fix what it reports above.`);
  }
  if (check) {
    throw new Refusal("migrations/ lags behind the tables. Run `npm run db:generate` and commit.");
  }
  if (mustAsk && process.stdin.isTTY && process.stdout.isTTY) generate("inherit");
  const file = newFile();
  if (!file) {
    throw new Refusal(
      "A table, column or view went and another came, and drizzle-kit must ask whether that is a " +
        "rename. Run `npm run db:generate` in a terminal and answer it. If it is no rename, you " +
        "can also add the new one in one migration and remove the old one in the next.",
    );
  }

  const metaFolder = join(out, "meta");
  const snapshots = readdirSync(metaFolder).filter((entry) => entry.endsWith("_snapshot.json"));
  const read = (entry: string | undefined): Snapshot =>
    entry ? JSON.parse(readFileSync(join(metaFolder, entry), "utf8")) : { tables: {}, views: {} };
  snapshots.sort();
  return { file, metaFolder, previous: read(snapshots.at(-2)), next: read(snapshots.at(-1)) };
}
