// What `read` gives for each kind of select, and that the commit notices when that changes.
import { env } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import { avg, count, desc, eq, gt, inArray, max, sql } from "drizzle-orm";
import { alias, blob, integer, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { beforeEach, expect, it } from "vitest";
import { db, defineWrite } from "#core";
import { serving, TRIAL, useTables } from "../support/declared.ts";
import { send } from "../support/http.ts";
import { adminKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";

const things = sqliteTable("test_things", {
  id: integer().primaryKey(),
  parent: integer(),
  name: text(),
  isOn: integer({ mode: "boolean" }),
  tags: text({ mode: "json" }),
  weight: real(),
  at: integer({ mode: "timestamp_ms" }),
  bytes: blob({ mode: "buffer" }),
});
const WIDE = Array.from({ length: 99 }, (_, index) => `n${index}`);
const wide = sqliteTable("test_wide", Object.fromEntries(WIDE.map((name) => [name, integer()])));

useTables({
  test_things:
    "id integer primary key, parent int, name text, isOn int, tags text, weight real, at int, bytes blob",
  test_wide: WIDE.join(),
});

const FIRST = {
  id: 1,
  parent: null,
  name: 'it\'s; "ü",😀?',
  isOn: true,
  tags: { a: [1, null, "x"] },
  weight: 0.1 + 0.2,
  at: new Date("2030-05-01T09:00:00.123Z"),
  bytes: Buffer.from([0, 255, 39]),
};
const SECOND = {
  id: 2,
  parent: 1,
  name: "",
  isOn: false,
  tags: [],
  weight: 1e-300,
  at: null,
  bytes: null,
};
const WIDE_ROW = Object.fromEntries(WIDE.map((name, index) => [name, index]));

async function run(handler) {
  const via = serving({ operations: [defineWrite({ ...TRIAL, handler })] });
  return send("POST /trial", { key: await adminKey(), via });
}

async function write(...writes) {
  const answer = await run(() => ({ writes, data: {} }));
  expect(answer.status, logsOf(answer)[0].cause).toBe(200);
}

/** The rows that each run of a handler got. `change` comes between its first read and its commit. */
async function rowsOfEachRun(select, change) {
  const seen = [];
  const answer = await run(async ({ read }) => {
    seen.push(await read(select));
    if (change && seen.length === 1) await env.DB.prepare(change).run();
    return { data: {} };
  });
  expect(answer.status, logsOf(answer)[0].cause).toBe(200);
  return seen;
}

beforeEach(() =>
  write(
    db.delete(things),
    db.delete(wide),
    db.insert(things).values([FIRST, SECOND]),
    db.insert(wide).values(WIDE_ROW),
  ),
);

const all = db.select().from(things);
const ids = () => db.select({ id: things.id }).from(things);
const parents = alias(things, "parents");
const heavy = db.$with("heavy").as(ids().where(gt(things.weight, 0.1)));
const set = (change, id = 1) => `update test_things set ${change} where id = ${id}`;
const ADD = "insert into test_things (id, weight) values (3, 1)";

it.each([
  ["text", all, [FIRST, SECOND], set("name = name || ' '")],
  ["empty text, which is not null", all, [FIRST, SECOND], set("name = null", 2)],
  ["a boolean", all, [FIRST, SECOND], set("isOn = 0")],
  ["JSON", all, [FIRST, SECOND], set("tags = '{}'")],
  ["a float, to its last digit", all, [FIRST, SECOND], set("weight = 0.3")],
  ["a date", all, [FIRST, SECOND], set("at = at + 1")],
  ["a blob", all, [FIRST, SECOND], set("bytes = x'00ff28'")],
  ["no rows", ids().where(eq(things.id, 3)), [], ADD],
  [
    "a row of nulls",
    db.select({ at: things.at }).from(things).where(eq(things.id, 2)),
    [{ at: null }],
    "delete from test_things",
  ],
  ["the top of a ranking", ids().orderBy(desc(things.weight)).limit(1), [{ id: 1 }], ADD],
  ["a ranking", ids().orderBy(things.weight), [{ id: 2 }, { id: 1 }], set("weight = 0")],
  [
    "a join whose columns share names",
    db.select().from(things).leftJoin(parents, eq(parents.id, things.parent)),
    [
      { test_things: FIRST, parents: null },
      { test_things: SECOND, parents: FIRST },
    ],
    set("parent = 2"),
  ],
  [
    "aggregates",
    db.select({ all: count(), mean: avg(things.id), last: max(things.at) }).from(things),
    [{ all: 2, mean: "1.5", last: FIRST.at }],
    ADD,
  ],
  [
    "groups",
    db.select({ isOn: things.isOn, all: count() }).from(things).groupBy(things.isOn),
    [
      { isOn: false, all: 1 },
      { isOn: true, all: 1 },
    ],
    set("isOn = 0"),
  ],
  ["distinct rows", db.selectDistinct({ many: sql`id > 2` }).from(things), [{ many: 0 }], ADD],
  [
    "a union",
    ids()
      .where(eq(things.id, 1))
      .union(ids().where(gt(things.id, 1))),
    [{ id: 1 }, { id: 2 }],
    ADD,
  ],
  ["a common table expression", db.with(heavy).select().from(heavy), [{ id: 1 }], ADD],
  ["99 columns", db.select().from(wide), [WIDE_ROW], "update test_wide set n98 = 0"],
  [
    "500 parameters",
    ids().where(
      inArray(things.name, [FIRST.name, ...Array.from({ length: 499 }, (_, n) => `${n}`)]),
    ),
    [{ id: 1 }],
    set("name = '498'", 2),
  ],
])("reads %s", async (_, select, rows, change) => {
  expect(await rowsOfEachRun(select)).toEqual([rows]);
  const [before, after] = await rowsOfEachRun(select, change);
  expect(before).toEqual(rows);
  expect(after).toBeDefined();
  expect(after).not.toEqual(rows);
});

it("does not run again for a change to what it did not read", async () => {
  expect(await rowsOfEachRun(ids(), set("name = 'other'"))).toHaveLength(1);
});

it("stores every type alike in a statement of more than 100 parameters", async () => {
  const rows = Array.from({ length: 40 }, (_, id) => ({ ...(id % 2 ? FIRST : SECOND), id }));
  await write(db.delete(things), db.insert(things).values(rows));
  expect(await rowsOfEachRun(all)).toEqual([rows]);
});

const fill = (rows, name) =>
  env.DB.prepare(
    `with recursive n(i) as (select 3 union all select i + 1 from n where i < ?)
     insert into test_things (id, name) select i, ? from n`,
  )
    .bind(rows, name)
    .run();

it("reads 10,000 rows, or 500,000 characters of three bytes", async () => {
  await fill(10_000, "語".repeat(40));
  const [rows] = await rowsOfEachRun(db.select({ id: things.id, name: things.name }).from(things));
  expect(rows).toHaveLength(10_000);
});

it.each([
  ["rows", 10_001, null],
  ["characters", 8, "x".repeat(100_000)],
])("refuses a read of too many %s, and names its table", async (_, rows, name) => {
  await fill(rows, name);
  const answer = await run(async ({ read }) => ({ data: (await read(all)).length }));
  expect(answer.body).toMatchObject({ error_code: "INTERNAL_ERROR", outcome: "not_applied" });
  expect(logsOf(answer)[0].cause).toMatch(/test_things.*too large to check\. Select less/);
});
