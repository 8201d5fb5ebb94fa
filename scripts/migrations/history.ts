// The database that the migrations so far have made, with all that was added to them by hand.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { constants, DatabaseSync } from "node:sqlite";
import { orRefuse } from "./refusal.ts";
import { joinStatements } from "./sql.ts";

/** The paths of a folder's migrations, in the order in which wrangler applies them. */
export const historyOf = (folder: string): string[] =>
  readdirSync(folder)
    .filter((file) => file.endsWith(".sql"))
    .sort()
    .map((file) => join(folder, file));

/** `backfilled` holds "table.column" for each column that some migration updates. */
export function replayHistory(
  paths: string[],
  renames: string[],
): { db: DatabaseSync; backfilled: Set<string> } {
  // Like D1, it enforces foreign keys and reads an unknown "name" as text.
  const db = new DatabaseSync(":memory:", { enableDoubleQuotedStringLiterals: true });
  const backfilled = new Set<string>();
  db.setAuthorizer((action, table, column, _database, trigger) => {
    if (action === constants.SQLITE_UPDATE && !trigger) backfilled.add(`${table}.${column}`);
    return constants.SQLITE_OK;
  });
  for (const path of paths) {
    orRefuse(
      () => db.exec(`BEGIN;\n${readFileSync(path, "utf8")}\n;COMMIT`),
      (reason) => `${path} fails on a new database: ${reason}. Fix that file first.`,
    );
  }
  db.setAuthorizer(null);
  orRefuse(
    () => db.exec(joinStatements(renames)),
    (reason) => `SQLite refuses the rename: ${reason}. Rename in a migration of its own.`,
  );
  return { db, backfilled };
}
