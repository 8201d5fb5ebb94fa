// Paging by the values that a list is sorted on. Unlike an offset, it skips and repeats nothing.
import {
  and,
  asc,
  Column,
  desc,
  is,
  or,
  SQL,
  type SQLWrapper,
  StringChunk,
  sql,
} from "drizzle-orm";

export interface SortKey {
  expression: SQLWrapper;
  descending: boolean;
}

/** Takes a column or an expression, bare or in Drizzle's `asc` or `desc`. */
export function sortKeyOf(term: Column | SQL): SortKey {
  const chunks = is(term, SQL) ? term.queryChunks : [];
  const ending = chunks.at(-1);
  const text = is(ending, StringChunk) ? ending.value.join("") : "";
  if (/nulls (first|last)\s*$/i.test(text)) {
    throw new Error("orderBy takes no NULLS FIRST or LAST. Sort on isNull(column) before it");
  }
  const [, rest, direction] = /^(.*)\b(asc|desc)\s*$/is.exec(text) ?? [];
  if (!direction) return { expression: term, descending: false };

  const [, only] = chunks;
  const isWrapped = chunks.length === 3 && !rest?.trim() && is(only, Column);
  const bare = new SQL([...chunks.slice(0, -1), new StringChunk(rest ?? "")]);
  return { expression: isWrapped ? only : bare, descending: direction.toLowerCase() === "desc" };
}

export const orderOf = (keys: SortKey[]): SQL[] =>
  keys.map(({ expression, descending }) => (descending ? desc : asc)(expression));

/** The rows that come after a place, which has one value for each key. Null sorts lowest. */
export function isAfter([key, ...rest]: SortKey[], [value, ...others]: SQL[]): SQL | undefined {
  if (!key || !value) return undefined;
  const own = sql`(${key.expression})`;
  const [high, low] = key.descending ? [value, own] : [own, value];
  const isNullable = !(is(key.expression, Column) && key.expression.notNull);
  const orNull = (comparison: SQL, whenNull: SQL): SQL =>
    isNullable ? sql`coalesce(${comparison}, ${whenNull})` : comparison;

  const beyond = orNull(sql`${high} > ${low}`, sql`${high} is not null`);
  if (rest.length === 0) return beyond;
  // In this form, an index on the first key finds the place.
  return and(
    orNull(sql`${high} >= ${low}`, sql`${low} is null`),
    or(beyond, isAfter(rest, others)),
  );
}
