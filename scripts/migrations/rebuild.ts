// Rebuilds tables while foreign keys are enforced: copy the rows aside, drop the table, create it
// under the same name, and copy them back. Nothing is renamed, so whatever names it stays right.
import type { DatabaseSync } from "node:sqlite";
import { Refusal } from "./refusal.ts";
import type { Column, Schema, Table } from "./schema.ts";
import { literal, quote, quoteAll } from "./sql.ts";
import type { Wanted } from "./wanted.ts";

/**
 * Dropping a table deletes its rows, which sets off its children's ON DELETE actions even when
 * foreign keys are deferred. So those children are rebuilt too. Children come before parents.
 */
export function withDependents(names: string[], { tables }: Schema): string[] {
  const seen = new Set<string>();
  function visit(name: string): string[] {
    if (seen.has(name)) return [];
    seen.add(name);
    const children = [...tables.values()].filter((child) =>
      child.foreignKeys.some(
        ({ parent, actions }) =>
          parent === name &&
          (names.includes(child.name) || actions.some((action) => action.startsWith("ON DELETE"))),
      ),
    );
    return [...children.flatMap((child) => visit(child.name)), name];
  }
  return names.flatMap(visit);
}

/**
 * SQLite looks for the children of each row that goes or comes back. With no index it reads the
 * whole child table every time, so such a foreign key gets one while the rebuild lasts.
 */
export function helperIndexes(
  db: DatabaseSync,
  dropped: string[],
  current: Schema,
  wanted: Schema,
): { create: string; drop: string }[] {
  const scans = (table: string, columns: string[]) => {
    const match = columns.map((column) => `${quote(column)} = ?`).join(" AND ");
    const step = db
      .prepare(`EXPLAIN QUERY PLAN SELECT 1 FROM ${quote(table)} WHERE ${match}`)
      .get();
    return String(step?.detail).startsWith("SCAN");
  };
  return [...current.tables.values()]
    .filter(({ name }) => !dropped.includes(name))
    .flatMap(({ name, foreignKeys }) =>
      foreignKeys
        .filter(({ parent, from }) => dropped.includes(parent) && scans(name, from))
        .filter(({ from }) => from.every((column) => wanted.tables.get(name)?.columns.has(column)))
        .map(({ from }, position) => {
          const index = quote(`__rebuild_${name}_${position}`);
          const create = `CREATE INDEX ${index} ON ${quote(name)} (${quoteAll(from)})`;
          return { create, drop: `DROP INDEX ${index}` };
        }),
    );
}

/** The columns whose values a migration must keep, each with the SQL for its value afterwards. */
export function keptColumns(before: Table, after: Table): { names: string; values: string } {
  const kept = [...after.columns.values()].filter(
    ({ name, generated }) => before.columns.has(name) && !generated,
  );
  const value = ({ name, required, default: fallback }: Column) =>
    required && fallback !== null && !before.columns.get(name)?.required
      ? `coalesce(${quote(name)}, ${fallback})`
      : quote(name);
  return { names: quoteAll(kept.map(({ name }) => name)), values: kept.map(value).join(", ") };
}

/** The new tables are created between `takeDown` and `refill`. A table not wanted is only dropped. */
export function rebuildStatements(
  dropped: string[],
  current: Schema,
  wanted: Wanted,
): { takeDown: string[]; refill: string[] } {
  if (dropped.length === 0) return { takeDown: [], refill: [] };
  const save: string[] = [];
  const refill: string[] = [];
  for (const name of dropped.toReversed()) {
    const [before, after] = [current.tables.get(name), wanted.tables.get(name)];
    if (!before || !after) continue;
    if (after.undeclared?.length) {
      throw new Refusal(
        `This change rebuilds ${name}, which would lose what a migration added by hand: ` +
          `${after.undeclared.join("; ")}. Declare that in its tables.ts, or remove it in a ` +
          "migration from `npm run db:generate -- --custom`.",
      );
    }
    const copy = `__old_${name}`;
    const { names, values } = keptColumns(before, after);
    if (!names) {
      throw new Refusal(
        `No column of ${name} is kept. Remove the table in one migration and add it in the next.`,
      );
    }
    save.push(`CREATE TABLE ${quote(copy)} AS SELECT * FROM ${quote(name)}`);
    // The counter would go with the table, and the ids of deleted rows would be given out again.
    if (before.facts.has("AUTOINCREMENT") && after.facts.has("AUTOINCREMENT")) {
      save.push(moveSequence(name, copy));
      refill.push(moveSequence(copy, name));
    }
    refill.push(
      `INSERT INTO ${quote(name)} (${names}) SELECT ${values} FROM ${quote(copy)}`,
      `DROP TABLE ${quote(copy)}`,
    );
  }
  // The pragma ends with the transaction. Turning it off sooner would skip the deferred checks.
  const drop = dropped.map((name) => `DROP TABLE ${quote(name)}`);
  return { takeDown: ["PRAGMA defer_foreign_keys = on", ...save, ...drop], refill };
}

const moveSequence = (from: string, to: string) =>
  `UPDATE sqlite_sequence SET name = ${literal(to)} WHERE name = ${literal(from)}`;
