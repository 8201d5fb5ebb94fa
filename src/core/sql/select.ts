// A plan's queries each select one column of JSON, so that a batch can store its own answer.
import { Column, type GetColumnData, is, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { DrizzleD1Database, SQLiteD1Session } from "drizzle-orm/d1";
import type { SQLiteColumn, SQLiteSelectBuilder } from "drizzle-orm/sqlite-core";
import { dialect } from "./dialect.ts";

function refuseToRun(): never {
  throw new Error(
    "db only builds statements. Give a select to read, and return the rest in writes",
  );
}

const noDatabase = { prepare: () => ({}), batch: refuseToRun };
const REFUSALS = { run: refuseToRun, all: refuseToRun, get: refuseToRun, values: refuseToRun };

class BuildingSession extends SQLiteD1Session<Record<string, never>, Record<string, never>> {
  override prepareQuery(...args: Parameters<SQLiteD1Session<never, never>["prepareQuery"]>) {
    return Object.assign(super.prepareQuery(...args), REFUSALS);
  }
}

/** Builds statements and has no database behind it: `runBatch` is what runs them. */
export const db = new DrizzleD1Database(
  "async",
  dialect,
  new BuildingSession(noDatabase as unknown as D1Database, dialect, undefined),
  undefined,
);

type Members = Record<string, Column | SQL>;

type JsonOf<Shape extends Members> = {
  [Name in keyof Shape]: Shape[Name] extends Column
    ? GetColumnData<Shape[Name]>
    : Shape[Name] extends SQL<infer Value>
      ? Value
      : never;
};

export interface JsonQuery<Row = unknown> extends SQLWrapper {
  readonly _: { readonly result: { json: Row }[] };
}

export function jsonObject<Shape extends Members>(members: Shape): SQL<JsonOf<Shape>> {
  const pairs = Object.entries(members).map(
    ([name, value]) => sql`${sql.raw(`'${name}'`)}, ${jsonValue(value)}`,
  );
  return sql`json_object(${sql.join(pairs, sql`, `)})`;
}

/** SQLite has no booleans, and takes stored JSON for a string unless told otherwise. */
function jsonValue(value: Column | SQL): SQLWrapper {
  if (!is(value, Column)) return value;
  if (value.dataType === "boolean") {
    return value.notNull
      ? jsonBoolean(value)
      : sql`json(iif(${value}, 'true', iif(${value} is null, null, 'false')))`;
  }
  return value.dataType === "json" ? sql`json(${value})` : value;
}

export const jsonBoolean = (condition: SQLWrapper): SQL<boolean> =>
  sql`json(iif(${condition}, 'true', 'false'))`;

/** A query's first row, or null, as a member of another's JSON. */
export const nested = <Row>(query: JsonQuery<Row>): SQL<Row | null> => sql`json(${query})`;

export function selectJson<Shape extends Members>(
  members: Shape,
): SQLiteSelectBuilder<{ json: SQL.Aliased<JsonOf<Shape>> }, "async", D1Result> {
  return db.select({ json: jsonObject(members).as("json") });
}

/** A table of one row, for a query that is about values alone. */
export const oneRow = sql`(select 1)`;

/** One column of the row that `where` picks, as a value. */
export const lookUp = <Value extends SQLiteColumn>(
  column: Value,
  where: SQL | undefined,
): SQL<GetColumnData<Value>> => sql`${db.select({ column }).from(column.table).where(where)}`;

/** Like `newId`, for a statement that is built once and must make a new id each time it runs. */
export const newIdInSql = (prefix: string): SQL<string> =>
  sql`${prefix} || printf('_%012x', unixepoch('subsec') * 1000) || lower(hex(randomblob(10)))`;
