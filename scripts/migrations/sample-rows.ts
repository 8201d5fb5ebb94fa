// Fills any schema with rows, for a migration to be tried on.
import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import { orRefuse } from "./refusal.ts";
import type { Column, Schema } from "./schema.ts";
import { quote, quoteAll } from "./sql.ts";

const ROWS = [1, 2, 3];
const ROW_WITH_NULLS = 3;

/** Every column gets values of its own, and every foreign key, old or new, finds its parent. */
export function fillTables(db: DatabaseSync, current: Schema, wanted: Schema): void {
  const numbers = new Map<string, number>();

  function sample(table: string, column: Column, row: number, seen: Column[] = []): SQLInputValue {
    const keys = [current, wanted].flatMap(({ tables }) => tables.get(table)?.foreignKeys ?? []);
    for (const { from, parent, to } of keys) {
      const source = current.tables.get(parent)?.columns.get(to[from.indexOf(column.name)] ?? "");
      if (source && !seen.includes(source)) return sample(parent, source, row, [...seen, column]);
    }
    const number = numbers.getOrInsert(`${table}.${column.name}`, numbers.size + 1) * 1e6 + row;
    if (column.type === "blob") return Buffer.from(String(number));
    // Text is valid JSON, since an index or a generated column may parse it.
    return /text|char/.test(column.type) ? `"${number}"` : BigInt(number);
  }

  function mayBeNull(table: string, { name, required, primary }: Column): boolean {
    const after = wanted.tables.get(table)?.columns.get(name);
    const isReferenced = [current, wanted]
      .flatMap(({ tables }) => [...tables.values()].flatMap((child) => child.foreignKeys))
      .some(({ parent, to }) => parent === table && to.includes(name));
    return !required && !primary && !isReferenced && !(after?.required && after.default === null);
  }

  // No made-up row could pass every check and trigger. Checks stay off for the rehearsal.
  const triggers = [...current.derived.values()].filter(({ type }) => type === "trigger");
  db.exec("PRAGMA ignore_check_constraints = on; PRAGMA foreign_keys = off");
  for (const { name } of triggers) db.exec(`DROP TRIGGER ${quote(name)}`);
  for (const { name, columns } of current.tables.values()) {
    const stored = [...columns.values()].filter((column) => !column.generated);
    const insert = `INSERT OR IGNORE INTO ${quote(name)} (${quoteAll(stored.map((it) => it.name))})
      VALUES (${stored.map(() => "?")})`;
    for (const row of ROWS) {
      const values = stored.map((column) =>
        row === ROW_WITH_NULLS && mayBeNull(name, column) ? null : sample(name, column, row),
      );
      orRefuse(
        () => db.prepare(insert).run(...values),
        (reason) =>
          `${name} takes no sample rows to rehearse on: ${reason}. ` +
          "Run `npx drizzle-kit generate`, and correct and test its SQL yourself.",
      );
    }
  }
  // As after deleting the newest rows: the next id is beyond the highest one left.
  if (current.tables.values().some(({ facts }) => facts.has("AUTOINCREMENT"))) {
    db.exec("UPDATE sqlite_sequence SET seq = seq + 10");
  }
  for (const { sql } of triggers) db.exec(sql);
  db.exec("PRAGMA foreign_keys = on");
}
