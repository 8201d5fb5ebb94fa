import { env } from "cloudflare:workers";

const run = (statements: string[]) =>
  env.DB.batch<{ name: string }>(statements.map((sql) => env.DB.prepare(sql)));

/** Returns a function that puts every table and counter back as it is now, as Time Travel does. */
export async function backUp() {
  const [listed] = await run([
    "select name from sqlite_master where type = 'table' and name not glob '_cf*'",
  ]);
  // The counters go last, since inserting the rows moves them.
  const tables = (listed?.results ?? [])
    .map(({ name }) => name)
    .sort((a, b) => Number(a === "sqlite_sequence") - Number(b === "sqlite_sequence"));
  await run(tables.map((name) => `create table backup_${name} as select * from ${name}`));
  return () =>
    run([
      "pragma defer_foreign_keys = on",
      ...tables.flatMap((name) => [
        `delete from ${name}`,
        `insert into ${name} select * from backup_${name}`,
        `drop table backup_${name}`,
      ]),
    ]);
}
