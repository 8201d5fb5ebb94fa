import type { Query } from "drizzle-orm";
import QuickLRU from "quick-lru";

const TOKEN = /'[^']*'|"[^"]*"|[()?]/g;

/** Where the selection can decide whether there is a row. */
const NEEDS_SELECTION = /\b(having|group by|union|intersect|except|offset)\b/i;

const shortened = new QuickLRU<string, { sql: string; paramsCut: number }>({ maxSize: 500 });

/**
 * A condition that is true if the query has a row. SQLite would ignore what a guard selects, but
 * that is half of its text and its parameters, and every commit would send them.
 */
export function existsOf({ sql, params }: Query): Query {
  const short = shortened.get(sql) ?? withoutSelection(sql);
  shortened.set(sql, short);
  return { sql: `exists (${short.sql})`, params: params.slice(short.paramsCut) };
}

function withoutSelection(sql: string): { sql: string; paramsCut: number } {
  if (sql.startsWith("select json_object(") && !NEEDS_SELECTION.test(sql)) {
    let [depth, paramsCut] = [0, 0];
    for (const { 0: token, index } of sql.matchAll(TOKEN)) {
      if (token === "?") paramsCut++;
      if (token === "(") depth++;
      if (token === ")" && --depth === 0)
        return { sql: `select 1${sql.slice(index + 1)}`, paramsCut };
    }
  }
  return { sql, paramsCut: 0 };
}
