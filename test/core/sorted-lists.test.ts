import { env } from "cloudflare:workers";
import { asc, desc, isNull, sql } from "drizzle-orm";
import { integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import * as fc from "fast-check";
import { beforeEach, describe, expect, it } from "vitest";
import * as z from "zod";
import { defineList, fields, jsonObject, pageFields } from "#core";
import { patience, runs } from "../faults/runs.ts";
import { serving, TRIAL, useTables } from "../support/declared.ts";
import { fieldErrorsOf, send } from "../support/http.ts";
import { adminKey, newKey } from "../support/keys.ts";
import { plansOf, scansIn } from "../support/query-plans.ts";

const items = sqliteTable("test_items", {
  seq: integer().primaryKey({ autoIncrement: true }),
  id: text().notNull(),
  name: text(),
  rank: integer().notNull(),
  score: real(),
});
useTables({
  test_items:
    "seq integer primary key autoincrement, id text unique, name text, rank int, score real, unique (rank, seq)",
});

const run = (statement, ...params) =>
  env.DB.prepare(statement)
    .bind(...params)
    .all();
const empty = () => run("delete from test_items");
const add = ({ id = crypto.randomUUID(), name = null, rank = 0, score = null }) =>
  run("insert into test_items (id, name, rank, score) values (?, ?, ?, ?)", id, name, rank, score);
const remove = (id) => run("delete from test_items where id = ?", id);

const FORMS = {
  handler: (orderBy) => ({ handler: () => ({ table: items, entry: (row) => row, orderBy }) }),
  plan: (orderBy) => ({
    values: () => ({}),
    plan: () => ({ table: items, entry: jsonObject({ id: items.id }), orderBy }),
  }),
};

/** Gives a function that fetches a page of a list in that order. */
function listBy(orderBy, { form = "handler", ...more } = {}) {
  const list = defineList({
    ...TRIAL,
    route: "GET /items",
    input: fields(pageFields),
    output: z.object({ id: z.string() }),
    ...FORMS[form](orderBy),
    ...more,
  });
  const via = serving({ operations: [list] });
  return async (limit, cursor, key) => {
    const query = new URLSearchParams({ limit, cursor: cursor ?? "" });
    const answer = await send(`GET /items?${query}`, { via, key: key ?? (await adminKey()) });
    return {
      ...answer,
      ids: answer.data?.map(({ id }) => id),
      next: answer.body.meta?.next_cursor,
    };
  };
}

/** Each as an author writes it, and as plain SQL. */
const KEYS = [
  [items.name, "name"],
  [items.rank, "rank"],
  [items.score, "score"],
  [sql`${items.name} collate nocase`, "name collate nocase"],
  [sql`length(${items.name}) + ${1}`, "length(name)"],
  [sql`${items.rank} - ${items.score}`, "rank - score"],
  [isNull(items.score), "score is null"],
];
const DIRECTIONS = [
  [(key) => key, "asc"],
  [asc, "asc"],
  [desc, "desc"],
  [(key) => sql`${key} DESC`, "desc"],
];

it(
  "pages in any order, and skips and repeats no row, while others come and go",
  patience,
  async () => {
    const row = fc.record({
      name: fc.constantFrom(null, "", "a", "A", "b", "10", "9", "é", "😀"),
      rank: fc.integer({ min: -1, max: 1 }),
      score: fc.constantFrom(null, 0, 0.3, 0.1 + 0.2, -1e300),
    });
    const term = fc.tuple(fc.nat(KEYS.length - 1), fc.nat(DIRECTIONS.length - 1));
    const scene = fc.record({
      form: fc.constantFrom("handler", "plan"),
      terms: fc.array(term, { minLength: 1, maxLength: 3 }),
      rows: fc.array(row, { minLength: 6, maxLength: 12 }),
      limit: fc.integer({ min: 1, max: 4 }),
      changes: fc.array(fc.oneof(row, fc.constant("delete the cursor's row")), { maxLength: 5 }),
    });

    const pagesWell = fc.asyncProperty(scene, async ({ form, terms, rows, limit, changes }) => {
      await empty();
      for (const each of rows) await add(each);
      const page = listBy(
        terms.map(([key, way]) => DIRECTIONS[way][0](KEYS[key][0])),
        { form },
      );
      const plain = terms.map(([key, way]) => `${KEYS[key][1]} ${DIRECTIONS[way][1]}`);
      const ties = `seq ${DIRECTIONS[terms.at(-1)[1]][1]}`;
      const { results } = await run(`select id from test_items order by ${plain}, ${ties}`);
      const expected = results.map(({ id }) => id);

      const seen = [];
      for (let cursor, pages = 0; cursor !== null; pages++) {
        const { ids, next } = await page(limit, cursor);
        seen.push(...ids);
        expect(new Set(seen).size).toBe(seen.length);
        cursor = next;
        const change = changes[pages];
        if (change) await (typeof change === "string" ? remove(ids.at(-1)) : add(change));
      }
      expect(seen.filter((id) => expected.includes(id))).toEqual(expected);
    });
    await fc.assert(pagesWell, runs(25));
  },
);

describe("a cursor", () => {
  const byRank = listBy(items.rank);
  beforeEach(async () => {
    await empty();
    for (const [rank, id] of ["c", "b", "a"].entries())
      await add({ id, rank, name: id.repeat(7000) });
  });

  it("may be the id of a row, as it was in version 1", async () => {
    expect((await byRank(5, "c")).ids).toEqual(["b", "a"]);
    expect((await listBy(undefined)(5, "a")).ids).toEqual(["b", "c"]);
    expect(fieldErrorsOf(await byRank(5, "gone"))).toEqual({ cursor: "invalid_cursor" });
  });

  it("is refused by another list, order or account, and when it is cut short", async () => {
    const { next } = await byRank(1);
    expect((await byRank(5, next)).ids).toEqual(["b", "a"]);
    const refusals = [
      await listBy(items.rank, { id: "other" })(5, next),
      await listBy(desc(items.rank))(5, next),
      await listBy(items.score)(5, next),
      await byRank(5, next, (await newKey()).key),
      await byRank(5, next.slice(0, -4)),
      await byRank(5, "cur_"),
    ];
    for (const refusal of refusals)
      expect(fieldErrorsOf(refusal)).toEqual({ cursor: "invalid_cursor" });
  });

  it("works when the sorted text is too long to go in it", async () => {
    const byName = listBy(items.name);
    expect((await byName(5, (await byName(1)).next)).ids).toEqual(["b", "c"]);
  });

  it("finds its place by an index", async () => {
    const { next } = await byRank(1);
    const plans = await plansOf(() => byRank(1, next));
    expect(scansIn(plans)).toEqual([]);
    expect(plans.join()).not.toContain("TEMP B-TREE");
  });
});
