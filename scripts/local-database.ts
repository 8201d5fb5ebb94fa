// The database of `wrangler dev`, opened in this process: each wrangler command would cost seconds.
import { mkdtempDisposableSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getPlatformProxy, unstable_splitSqlQuery } from "wrangler";

export async function withLocalDatabase(
  { database, stateFolder }: { database: object; stateFolder: string },
  use: (d1: D1Database) => Promise<void>,
): Promise<void> {
  // Given the whole of wrangler.toml, the proxy warns about every Durable Object.
  using folder = mkdtempDisposableSync(join(tmpdir(), "d1-"));
  const configPath = join(folder.path, "wrangler.json");
  writeFileSync(configPath, JSON.stringify({ d1_databases: [database] }));
  const { env, dispose } = await getPlatformProxy<{ DB: D1Database }>({
    configPath,
    environment: "",
    persist: { path: join(stateFolder, "v3") },
    remoteBindings: false,
  });
  try {
    await use(env.DB);
  } finally {
    await dispose();
  }
}

/** Does what `wrangler d1 migrations apply --local` does, and keeps the same record. */
export async function migrate(d1: D1Database): Promise<void> {
  const [, applied] = await d1.batch<{ name: string }>([
    d1.prepare(`create table if not exists d1_migrations (
      id integer primary key autoincrement,
      name text unique,
      applied_at timestamp default current_timestamp not null
    )`),
    d1.prepare("select name from d1_migrations"),
  ]);
  for (const name of readdirSync("migrations").sort()) {
    if (!name.endsWith(".sql") || applied?.results.some((row) => row.name === name)) continue;
    console.log(`Applying migrations/${name}`);
    const statements = unstable_splitSqlQuery(readFileSync(join("migrations", name), "utf8"));
    await d1.batch([
      ...statements.map((statement) => d1.prepare(statement)),
      d1.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}
