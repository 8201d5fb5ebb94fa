import { execFileSync } from "node:child_process";
import {
  mkdtempDisposableSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { unstable_readConfig, unstable_splitSqlQuery } from "wrangler";
import { WRANGLER } from "../scripts/wrangler.ts";

export const ROOT = join(import.meta.dirname, "..");

export const config = unstable_readConfig({ config: join(ROOT, "wrangler.toml") });

export interface Build {
  code: string;
  sourceMap: string;
  /** The migrations' statements. */
  schema: string[];
}

const read = (...path: string[]): string => readFileSync(join(...path), "utf8");

/** The very bundle that a deploy would upload. */
export function buildWorker(root = ROOT): Build {
  using out = mkdtempDisposableSync(join(tmpdir(), "bench-"));
  execFileSync(
    process.execPath,
    [WRANGLER, "deploy", "--dry-run", "--env=", "--outdir", out.path],
    {
      cwd: root,
      env: { ...process.env, WRANGLER_SEND_METRICS: "false" },
    },
  );
  return {
    code: read(out.path, "index.js"),
    sourceMap: read(out.path, "index.js.map"),
    schema: readdirSync(join(root, "migrations"))
      .filter((file) => file.endsWith(".sql"))
      .sort()
      .flatMap((file) => unstable_splitSqlQuery(read(root, "migrations", file))),
  };
}

/** The same for an earlier commit, on today's packages. */
export function buildCommit(commit: string): Build {
  using folder = mkdtempDisposableSync(join(tmpdir(), "bench-"));
  const archive = execFileSync("git", ["archive", commit], { cwd: ROOT, maxBuffer: 2 ** 26 });
  execFileSync("tar", ["-x"], { cwd: folder.path, input: archive });
  symlinkSync(join(ROOT, "node_modules"), join(folder.path, "node_modules"));
  // Its static files are no part of the bundle, and come from a package that is gone.
  writeFileSync(join(folder.path, "scripts/copy-assets.js"), "");
  return buildWorker(folder.path);
}

/** One of the files in workers/. */
export function bundle(name: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [join(import.meta.dirname, "workers", `${name}.ts`)],
    external: ["cloudflare:*", "node:*", "measured-worker"],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
  });
  return outputFiles.map(({ text }) => text).join("");
}
