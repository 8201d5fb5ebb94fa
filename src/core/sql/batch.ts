import { fillPlaceholders, type Query, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { SQLiteAsyncDialect } from "drizzle-orm/sqlite-core";
import QuickLRU from "quick-lru";
import type { Runtime } from "../context.ts";
import { callStorage } from "../storage.ts";

/** The values of one call. An object or a list is bound as JSON text. */
export type Values = Record<string, unknown>;

/** Stands in for `V` while SQL is built. A value that the call leaves undefined is undefined. */
export type Placeholders<V> = {
  [Name in keyof V & string]: SQL<Exclude<V[Name], undefined>> | Extract<V[Name], undefined>;
};

const dialect = new SQLiteAsyncDialect();

export const compile = (statement: SQLWrapper): Query => dialect.sqlToQuery(statement.getSQL());

/** The + changes no value. Without it, SQLite plans a statement again whenever it is bound. */
export const placeholder = <Value>(name: string): SQL<Value> => sql`+${sql.placeholder(name)}`;

/**
 * Building SQL costs more than running it, so `build` runs once for each set of values present.
 * An absent filter or rule is then absent from the SQL too, and the rest can use its index.
 */
export function prepared<V extends Values, Built>(
  build: (v: Placeholders<V>) => Built,
): (values: V) => Built {
  const variants = new QuickLRU<string, Built>({ maxSize: 64 });
  return (values) => {
    const names = Object.keys(values).filter((name) => values[name] !== undefined);
    const variant = names.join();
    let built = variants.get(variant);
    if (!built) {
      const placeholders = Object.fromEntries(names.map((name) => [name, placeholder(name)]));
      built = build(placeholders as Placeholders<V>);
      variants.set(variant, built);
    }
    return built;
  };
}

/** One round trip and one transaction. Returns each statement's rows, as JSON text. */
export async function runBatch(
  runtime: Runtime,
  statements: Query[],
  values: Values = {},
): Promise<string[][]> {
  const { DB } = runtime.env;
  const bindable = Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      typeof value === "object" && value !== null ? JSON.stringify(value) : value,
    ]),
  );
  const bound = statements.map(({ sql: text, params }) =>
    DB.prepare(text).bind(...fillPlaceholders(params, bindable)),
  );
  const answers = await callStorage(runtime, () => DB.batch<{ json: string }>(bound));
  return answers.map(({ results }) => results.map((row) => row.json));
}
