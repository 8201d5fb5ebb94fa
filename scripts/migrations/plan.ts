// The statements that turn one schema into another.
import type { DatabaseSync } from "node:sqlite";
import { helperIndexes, rebuildStatements, withDependents } from "./rebuild.ts";
import { type Column, differences, isSame, readTable, type Schema, type Table } from "./schema.ts";
import { joinStatements, quote, quoteAll } from "./sql.ts";
import type { Wanted } from "./wanted.ts";

/** `db` has the current schema and some rows. It is left as it was. */
export function planChanges(
  db: DatabaseSync,
  current: Schema,
  wanted: Wanted,
): { statements: string[]; rebuilt: string[] } {
  const stale = [...current.derived.values()].filter(
    (item) => !isSame(item, wanted.derived.get(item.name)),
  );
  const dropStale = stale.map(({ type, name }) => `DROP ${type.toUpperCase()} ${quote(name)}`);

  const alterations = new Map<string, string[]>();
  const mustGo: string[] = [];
  for (const [name, before] of current.tables) {
    const after = wanted.tables.get(name);
    if (after === before) continue;
    const statements = after ? alterColumns(before, after) : [];
    if (after && reaches(db, [...dropStale, ...statements], after))
      alterations.set(name, statements);
    else mustGo.push(name);
  }
  const dropped = withDependents(mustGo, current);
  const { takeDown, refill } = rebuildStatements(dropped, current, wanted);
  const helpers = helperIndexes(db, dropped, current, wanted);

  // A table takes its indexes and triggers with it, and a view its triggers.
  const gone = new Set([...dropped, ...stale.map(({ name }) => name)]);
  const create = (type: string) =>
    [...wanted.derived.values()]
      .filter((item) => item.type === type)
      .filter(({ name, table }) => !current.derived.has(name) || gone.has(name) || gone.has(table))
      .map(({ sql }) => sql);
  const statements = [
    ...dropStale,
    ...[...alterations].flatMap(([name, statements]) => (gone.has(name) ? [] : statements)),
    ...helpers.map((index) => index.create),
    ...takeDown,
    ...[...wanted.tables.values()]
      .filter(({ name }) => !current.tables.has(name) || gone.has(name))
      .map(({ sql }) => sql),
    // Foreign keys need their parent's unique index, and triggers must not see the rows come back.
    ...create("index"),
    ...refill,
    ...helpers.map((index) => index.drop),
    ...create("view"),
    ...create("trigger"),
  ];
  return { statements, rebuilt: dropped.filter((name) => wanted.tables.has(name)) };
}

function alterColumns(before: Table, after: Table): string[] {
  const onlyIn = (one: Table, other: Table) =>
    [...one.columns.values()].filter(({ name }) => !other.columns.has(name));
  const references = (column: Column) =>
    after.foreignKeys
      .filter(({ from }) => from.length === 1 && from[0] === column.name)
      .flatMap(({ parent, to, actions }) => [
        `REFERENCES ${quote(parent)}(${quoteAll(to)})`,
        ...actions,
      ]);
  return [
    ...onlyIn(after, before).map((column) => ["ADD", column.sql, ...references(column)].join(" ")),
    ...onlyIn(before, after).map(({ name }) => `DROP COLUMN ${quote(name)}`),
  ].map((change) => `ALTER TABLE ${quote(after.name)} ${change}`);
}

/** ALTER TABLE has many limits. SQLite knows them best, so the statements are tried and undone. */
function reaches(db: DatabaseSync, statements: string[], goal: Table): boolean {
  db.exec("BEGIN");
  try {
    db.exec(joinStatements(statements));
    return differences(readTable(db, goal.name), goal).length === 0;
  } catch {
    return false;
  } finally {
    db.exec("ROLLBACK");
  }
}
