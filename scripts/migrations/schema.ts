// Reads a database's schema in a form that can be compared.
import type { DatabaseSync } from "node:sqlite";
import { normalize, splitDefinitions, tokenize } from "./sql.ts";

export interface Column {
  name: string;
  type: string;
  required: boolean;
  default: string | null;
  primary: boolean;
  generated: boolean;
  /** Its part of CREATE TABLE. */
  sql: string;
}

export interface ForeignKey {
  from: string[];
  parent: string;
  to: string[];
  /** Such as "ON DELETE CASCADE". The default, NO ACTION, is left out. */
  actions: string[];
}

export interface Table {
  name: string;
  sql: string;
  columns: Map<string, Column>;
  foreignKeys: ForeignKey[];
  checks: string[];
  /** One phrase for each thing that the table declares. Tables with the same facts are equal. */
  facts: Set<string>;
}

/** An index, a trigger or a view: it holds no data of its own, so it can be made again. */
export interface Derived {
  type: string;
  name: string;
  table: string;
  sql: string;
}

export interface Schema {
  tables: Map<string, Table>;
  derived: Map<string, Derived>;
}

export const byName = <Item extends { name: string }>(items: Item[]): Map<string, Item> =>
  new Map(items.map((item) => [item.name, item]));

export const isSame = (one: Derived, other: Derived | undefined): boolean =>
  other !== undefined && normalize(one.sql) === normalize(other.sql);

/** The facts that only one of two tables has. */
export const differences = (one: Table, other: Table): string[] => [
  ...one.facts.symmetricDifference(other.facts),
];

const query = <Row>(db: DatabaseSync, sql: string, ...values: string[]) =>
  db.prepare(sql).all(...values) as Row[];

export function readSchema(db: DatabaseSync): Schema {
  const tables = query<{ name: string }>(
    db,
    `select name from pragma_table_list
    where schema = 'main' and type = 'table' and name not glob 'sqlite_*' order by name`,
  );
  const derived = query<Derived>(
    db,
    `select type, name, tbl_name as "table", sql from sqlite_schema
    where type != 'table' and sql is not null order by rowid`,
  );
  return {
    tables: byName(tables.map(({ name }) => readTable(db, name))),
    derived: byName(derived),
  };
}

/** Clauses that no pragma used here reports. */
const CLAUSE = /^(autoincrement|collate|conflict|deferrable|unique|strict|without)$/i;

export function readTable(db: DatabaseSync, name: string): Table {
  const sql = String(db.prepare("select sql from sqlite_schema where name = ?").get(name)?.sql);
  const definitions = splitDefinitions(sql);
  const columns = db
    .prepare("select * from pragma_table_xinfo(?)")
    .all(name)
    .map((row, position) => ({
      name: String(row.name),
      type: String(row.type).toLowerCase(),
      required: row.notnull === 1,
      default: row.dflt_value as string | null,
      primary: row.pk !== 0,
      generated: row.hidden !== 0,
      sql: definitions[position] ?? "",
    }));
  const foreignKeys = readForeignKeys(db, name);
  const constraints = definitions.slice(columns.length);
  const checks = definitions.filter((part) => tokenize(part).some((word) => /^check$/i.test(word)));
  const facts = [
    ...columns.flatMap((column) => [
      `column ${column.name} ${column.type}`,
      column.required && `${column.name} NOT NULL`,
      column.default !== null && `${column.name} DEFAULT ${normalize(column.default)}`,
      column.primary && `${column.name} in the PRIMARY KEY`,
      column.generated && normalize(column.sql),
    ]),
    ...foreignKeys.flatMap(({ from, parent, to, actions }) =>
      ["", ...actions].map((action) => `(${from}) REFERENCES ${parent}(${to}) ${action}`.trim()),
    ),
    ...[...checks, ...constraints.filter((part) => /^primary\b/i.test(part))].map(normalize),
    ...tokenize(sql).map((word) => CLAUSE.test(word) && word.toUpperCase()),
  ].filter((fact) => fact !== false);
  return { name, sql, columns: byName(columns), foreignKeys, checks, facts: new Set(facts) };
}

function readForeignKeys(db: DatabaseSync, table: string): ForeignKey[] {
  // A key that names no column means the parent's primary key. The parent may be in any case.
  const rows = query<Record<"source" | "parent" | "target" | "on_update" | "on_delete", string>>(
    db,
    `select on_update, on_delete, json_group_array("from" order by seq) as source,
      coalesce((select name from pragma_table_list(link."table")), link."table") as parent,
      json_group_array(coalesce(
        "to", (select name from pragma_table_info(link."table") where pk = link.seq + 1)
      ) order by seq) as target
    from pragma_foreign_key_list(?) as link group by id`,
    table,
  );
  return rows.map((row) => ({
    from: JSON.parse(row.source),
    parent: row.parent,
    to: JSON.parse(row.target),
    actions: [`ON UPDATE ${row.on_update}`, `ON DELETE ${row.on_delete}`].filter(
      (action) => !action.endsWith("NO ACTION"),
    ),
  }));
}
