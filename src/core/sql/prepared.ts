// Building SQL costs more than running it, so a plan builds its SQL once, on placeholders. It looks
// like code that runs on every call and is not, so the mistakes that follow from that are stopped.
import { is, Placeholder, type Query, type SQL, sql } from "drizzle-orm";
import QuickLRU from "quick-lru";
import type { Values } from "./batch.ts";

/** Stands in for `V` while SQL is built. A value that the call leaves undefined is undefined. */
export type Placeholders<V> = {
  [Name in keyof V & string]: SQL<Exclude<V[Name], undefined>> | Extract<V[Name], undefined>;
};

/** The + changes no value. Without it, SQLite plans a statement again whenever it is bound. */
export function placeholder<Value>(name: string): SQL<Value> {
  const refuse = (): never => {
    throw new Error(
      `A plan used v.${name} as a value, but it is a placeholder. Work that out in values, or use a handler`,
    );
  };
  const expression = sql<Value>`+${sql.placeholder(name)}`;
  return Object.assign(expression, { [Symbol.toPrimitive]: refuse, toJSON: refuse });
}

/**
 * `build` runs for each new set of values present, so an absent filter or rule is absent from the
 * SQL too, and the rest can use its index. `queriesOf` lists the SQL that it has built.
 */
export function prepared<V extends Values, Built>(
  build: (v: Placeholders<V>) => Built,
  queriesOf: (built: Built) => Query[],
): (values: V) => Built {
  const variants = new QuickLRU<string, { built: Built; onlyTested: string[] }>({ maxSize: 64 });

  function buildVariant(names: string[]): { built: Built; onlyTested: string[] } {
    const touched = new Set<string>();
    const v = new Proxy(Object.fromEntries(names.map((name) => [name, placeholder(name)])), {
      get: (placeholders, name: string) => touched.add(name) && placeholders[name],
    }) as Placeholders<V>;

    const built = build(v);
    const queries = queriesOf(built);
    if (fixedPartsOf(queries) !== fixedPartsOf(queriesOf(build(v)))) {
      throw new Error(
        "A plan makes a new id or a random value, which every call would share. Make it in values, or use a handler",
      );
    }
    for (const param of queries.flatMap(({ params }) => params)) {
      if (is(param, Placeholder)) touched.delete(param.name);
    }
    return { built, onlyTested: [...touched] };
  }

  return (values) => {
    const names = Object.keys(values).filter((name) => values[name] !== undefined);
    const key = names.join();
    const variant = variants.get(key) ?? buildVariant(names);
    variants.set(key, variant);

    const misread = variant.onlyTested.find((name) => values[name] === false);
    if (misread) {
      throw new Error(
        `A plan tested v.${misread}, but a placeholder is truthy even for false. Decide in values, or use a handler`,
      );
    }
    return variant.built;
  };
}

const fixedPartsOf = (queries: Query[]): string =>
  queries
    .map(({ sql, params }) => [sql, params.filter((param) => typeof param !== "object")])
    .join();
