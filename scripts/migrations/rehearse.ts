// Runs a migration as D1 does, in one transaction with foreign keys on, and checks what it did.
import type { DatabaseSync } from "node:sqlite";
import { unstable_splitSqlQuery } from "wrangler";
import { keptColumns } from "./rebuild.ts";
import { orRefuse, Refusal } from "./refusal.ts";
import { differences, isSame, readSchema, type Schema, type Table } from "./schema.ts";
import { normalize, quote, tokenize } from "./sql.ts";

const ADVICE = "Correct the tables, or make the change in smaller steps with a migration for each.";

/** `db` has the current schema and some rows. */
export function rehearse(db: DatabaseSync, sql: string, current: Schema, wanted: Schema): void {
  const kept = [...current.tables.values()].flatMap((before) => {
    const after = wanted.tables.get(before.name);
    if (!after) return [];
    const { names, values } = keptColumns(before, after);
    const counted = before.facts.has("AUTOINCREMENT") && after.facts.has("AUTOINCREMENT");
    const read = (columns: string) => readContents(db, before.name, columns, counted);
    return { before, after, expected: read(values), actual: () => read(names) };
  });

  for (const statement of ["BEGIN", ...unstable_splitSqlQuery(sql), "COMMIT"]) {
    orRefuse(
      () => db.exec(statement),
      (reason) =>
        `On tables that hold rows, the migration fails with "${reason}" at:\n\n${statement}\n\n` +
        "Existing rows all get a new column's default, so leave a new unique column or foreign " +
        "key nullable, with no default. If a hand-written index is in the way, drop it in a " +
        `migration from \`npm run db:generate -- --custom\`. ${ADVICE}`,
    );
  }

  const failures = [
    ...schemaFaults(readSchema(db), wanted),
    ...kept.flatMap(({ before, after, expected, actual }) => [
      ...(actual() === expected ? [] : [`The rows of ${after.name} would change.`]),
      ...brokenChecks(db, before, after),
    ]),
  ];
  if (failures.length > 0) throw new Refusal([...failures, ADVICE].join("\n"));
  compileUses(db, wanted);
}

/** Values are compared as text, because a column's type may have changed. */
function readContents(db: DatabaseSync, table: string, columns: string, counted: boolean): string {
  const select = `SELECT ${columns || "1"} FROM ${quote(table)}`;
  const rows = db.prepare(select, { returnArrays: true, readBigInts: true }).all();
  const texts = rows.map((row) => Object.values(row).map((it) => (it === null ? it : `${it}`)));
  const counter =
    counted && db.prepare("SELECT seq FROM sqlite_sequence WHERE name = ?").all(table);
  return JSON.stringify([texts.map((row) => JSON.stringify(row)).sort(), counter]);
}

function* schemaFaults(actual: Schema, wanted: Schema): Generator<string> {
  for (const name of new Set([...actual.tables.keys(), ...wanted.tables.keys()])) {
    const [table, goal] = [actual.tables.get(name), wanted.tables.get(name)];
    const facts = table && goal ? differences(table, goal) : ["whether it exists"];
    if (facts.length > 0) yield `${name} would differ from its tables.ts in: ${facts.join("; ")}.`;
  }
  for (const item of [...actual.derived.values(), ...wanted.derived.values()]) {
    if (![actual, wanted].every(({ derived }) => isSame(item, derived.get(item.name)))) {
      yield `The ${item.type} ${item.name} would not be as it was declared.`;
    }
  }
}

/** Sample values say nothing about a check, unless it reads only new columns and their defailures. */
function* brokenChecks(db: DatabaseSync, before: Table, after: Table): Generator<string> {
  for (const check of after.checks) {
    const condition = /^CONSTRAINT ".*?" CHECK(\(.*\))$/s.exec(check)?.[1];
    if (!condition) continue;
    const words = new Set(tokenize(normalize(condition)));
    const read = [...after.columns.values()].filter(({ name }) => words.has(name.toLowerCase()));
    if (!read.length || read.some((it) => it.generated || before.columns.has(it.name))) continue;
    if (db.prepare(`SELECT 1 FROM ${quote(after.name)} WHERE NOT ${condition}`).get()) {
      yield `Existing rows of ${after.name} would get a default that breaks ${check}.`;
    }
  }
}

/** SQLite looks into a trigger, a view or a foreign key only when a statement would use it. */
function compileUses(db: DatabaseSync, { tables, derived }: Schema): void {
  const compile = (name: string, statement: string) =>
    orRefuse(
      () => db.prepare(statement),
      (reason) =>
        `After the migration, using ${name} would fail with "${reason}". A foreign key must point ` +
        "to a primary key or a unique column. If a hand-written trigger or view needs what was " +
        "removed, first drop or replace it in a migration from `npm run db:generate -- --custom`.",
    );
  for (const { name, columns } of tables.values()) {
    const stored = [...columns.values()].filter((column) => !column.generated);
    const assignments = stored.map((column) => `${quote(column.name)} = NULL`);
    compile(name, `INSERT INTO ${quote(name)} DEFAULT VALUES`);
    compile(name, `UPDATE ${quote(name)} SET ${assignments}`);
    compile(name, `DELETE FROM ${quote(name)}`);
  }
  for (const { type, name } of derived.values()) {
    if (type === "view") compile(name, `SELECT * FROM ${quote(name)}`);
  }
}
