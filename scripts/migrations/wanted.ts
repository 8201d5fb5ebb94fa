// The schema that a migration must end with.
import { byName, differences, type Schema, type Table } from "./schema.ts";

export interface WantedTable extends Table {
  /** Facts that came from hand-written SQL, and that `sql` lacks. */
  undeclared?: string[];
}

export interface Wanted extends Schema {
  tables: Map<string, WantedTable>;
}

/** Adds to the declared schema whatever the database has that no tables.ts ever declared. */
export function withHandWritten(declared: Schema, current: Schema, previous: Schema): Wanted {
  const tables = new Map<string, WantedTable>(declared.tables);
  for (const [name, table] of current.tables) {
    const [before, after] = [previous.tables.get(name), declared.tables.get(name)];
    if (!before && !after) tables.set(name, table);
    if (!after) continue;
    const undeclared = table.facts.difference(after.facts.union(before?.facts ?? new Set()));
    const keptColumns = [...table.columns].filter(([column]) => !before?.columns.has(column));
    const wanted = {
      ...after,
      columns: new Map([...keptColumns, ...after.columns]),
      facts: after.facts.union(undeclared),
      undeclared: [...undeclared],
    };
    tables.set(name, differences(table, wanted).length > 0 ? wanted : table);
  }
  const handWritten = [...current.derived.values()].filter(
    ({ name, table }) =>
      !previous.derived.has(name) && (tables.has(table) || !current.tables.has(table)),
  );
  return { tables, derived: byName([...handWritten, ...declared.derived.values()]) };
}
