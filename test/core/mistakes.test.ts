// Code that looks right and compiles must give the right result, or fail with its cause in the log.
import { env } from "cloudflare:workers";
import { eq, sql } from "drizzle-orm";
import * as sqlite from "drizzle-orm/sqlite-core";
import { beforeEach, describe, expect, it } from "vitest";
import * as z from "zod";
import {
  db,
  defineList,
  defineRead,
  defineWrite,
  fields,
  jsonObject,
  newId,
  oneRow,
  pageFields,
  selectJson,
} from "#core";
import { apiOf, serving, TRIAL, useTables } from "../support/declared.ts";
import { send } from "../support/http.ts";
import { adminKey } from "../support/keys.ts";
import { logsOf } from "../support/logs.ts";

const rooms = sqlite.sqliteTable("test_rooms", {
  seq: sqlite.integer().primaryKey(),
  id: sqlite.text().$defaultFn(() => newId("room")),
  version: sqlite.text().$onUpdate(() => newId("ver")),
  name: sqlite.text(),
  price: sqlite.integer(),
  isOpen: sqlite.integer({ mode: "boolean" }),
});
useTables({
  test_rooms: "seq integer primary key, id text, version text, name text, price int, isOpen int",
});
beforeEach(async () => {
  await env.DB.exec("delete from test_rooms");
});

const storedRooms = async () => (await env.DB.prepare("select * from test_rooms").all()).results;
const call = async (operation, options) =>
  send("POST /trial", {
    key: await adminKey(),
    via: serving({ operations: [operation] }),
    ...options,
  });

const result = selectJson({}).from(oneRow);
const insert = (row) => db.insert(rooms).values(row);
const planned = (values, plan, more) =>
  defineWrite({ ...TRIAL, values: () => values, plan, ...more });
const inserting = (values, rowOf) =>
  planned(values, (v) => ({ writes: [insert(rowOf(v))], result }));
const handled = (handler, more) => defineWrite({ ...TRIAL, handler, ...more });
const returning = (...writes) =>
  handled(() => ({ writes: writes.map((make) => make()), data: {} }));
const listing = (plan) =>
  defineList({
    ...TRIAL,
    input: fields(pageFields),
    handler: () => ({ table: rooms, entry: (row) => row, ...plan }),
  });

describe("its first run stops", () => {
  it.each(
    Object.entries({
      "a plan's test of a false value": [
        inserting({ peak: false }, (v) => ({ price: v.peak ? 3000 : 2000 })),
        "tested v.peak",
      ],
      "a plan's comparison": [
        inserting({ a: 1, b: 2 }, (v) => ({ isOpen: v.a > v.b })),
        "used v.a as a value",
      ],
      "a plan's arithmetic": [
        inserting({ a: 1 }, (v) => ({ price: v.a * 2 })),
        "used v.a as a value",
      ],
      "a plan's template": [
        inserting({ name: "A" }, (v) => ({ name: `Room ${v.name}` })),
        "used v.name as a value",
      ],
      "a plan's JSON.stringify": [
        inserting({ name: "A" }, (v) => ({ name: JSON.stringify([v.name]) })),
        "used v.name as a value",
      ],
      "a plan's new id": [inserting({}, () => ({ id: newId("room") })), "makes a new id"],
      "a plan's random number": [inserting({}, () => ({ price: Math.random() })), "random value"],
      "a Date in values": [inserting({ name: new Date() }, (v) => v), "name is a Date"],
      "a Set in values": [inserting({ name: new Set() }, (v) => v), "name is a Set"],
      "NaN in values": [inserting({ price: Number.NaN }, (v) => v), "NaN"],
      "a value that is no column": [inserting({ title: "A" }, (v) => v), "title is not a column"],
      "a plan's misspelt guards": [planned({}, () => ({ guard: [], result })), "returned guard,"],
      "a result with no row": [
        planned({}, () => ({ writes: [insert({})], result: selectJson({}).from(rooms).limit(0) })),
        "selected no row",
      ],
      "a handler's key that is no column": [
        returning(() => insert({ is_open: true })),
        "is_open is not a column of test_rooms",
      ],
      "the same in an update": [
        returning(() => db.update(rooms).set({ name: "A", is_open: true })),
        "is_open is not a column",
      ],
      "a handler's NaN": [returning(() => insert({ price: Number("ten") })), "given NaN"],
      "a handler's Infinity": [returning(() => insert({ price: 1 / 0 })), "given Infinity"],
      "a handler's undefined": [
        returning(() => db.delete(rooms).where(eq(rooms.id, undefined))),
        "given undefined",
      ],
      "a handler's Date in SQL": [
        returning(() => insert({ name: sql`${new Date()}` })),
        "given a Date",
      ],
      "a handler's misspelt writes": [
        handled(() => ({ write: [insert({})], data: {} })),
        "returned write,",
      ],
      "a handler that returns nothing": [handled(() => {}), "must return data or result"],
      "a handler that awaits a write": [
        handled(async () => ({ data: await insert({}) })),
        "db only builds statements",
      ],
      "a handler that awaits a select": [
        handled(async () => ({ data: await db.select().from(rooms) })),
        "Give a select to read",
      ],
      "a write given to read": [
        handled(async ({ read }) => ({ data: await read(insert({}).returning()) })),
        "read takes a select",
      ],
      "a read handler's writes": [
        defineRead({ ...TRIAL, handler: () => ({ writes: [insert({})], data: {} }) }),
        "returned writes,",
      ],
      "a read handler that finds nothing": [
        defineRead({ ...TRIAL, handler: () => ({ data: undefined }) }),
        "found no data",
      ],
      "a list's misspelt filters": [listing({ where: eq(rooms.isOpen, true) }), "returned where,"],
      "NULLS LAST in a list": [
        listing({ orderBy: sql`${rooms.name} nulls last` }),
        "isNull(column)",
      ],
      "a misspelt scope in hasScope": [
        handled(({ hasScope }) => ({ data: hasScope("admn") })),
        "needs the scope admn",
      ],
    }),
  )("%s", async (_, [operation, cause]) => {
    const answer = await call(operation);
    expect(answer.body.error_code).toBe("INTERNAL_ERROR");
    expect(logsOf(answer)[0].cause).toContain(cause);
    expect(await storedRooms()).toEqual([]);
  });
});

describe("the Worker does not start with", () => {
  const read = (changes) => defineRead({ ...TRIAL, handler: () => ({ data: {} }), ...changes });
  const byId = (id, route, field) => read({ id, route, input: fields({ [field]: z.string() }) });

  it.each([
    ["a misspelt scope", () => [read({ scope: "room:read" })], /trial needs the scope room:read/],
    ["no scope", () => [read({ scope: undefined })], /either a scope or auth/],
    ["a scope on a public operation", () => [read({ auth: "none" })], /either a scope or auth/],
    [
      "a path field that input lacks",
      () => [read({ route: "GET /rooms/{id}" })],
      /\{id\} in its route/,
    ],
    ["a path in Hono's form", () => [read({ route: "GET /rooms/:id" })], /Write \{name\}/],
    ["a write on GET", () => [handled(() => {}, { route: "GET /rooms" })], /cannot be a GET/],
    ["an id twice", () => [read(), read({ route: "GET /other" })], /trial is declared twice/],
    ["a route twice", () => [read(), read({ id: "other" })], /POST \/trial is declared twice/],
    [
      "two names for one path field",
      () => [byId("a", "GET /rooms/{id}", "id"), byId("b", "PUT /rooms/{room}", "room")],
      /are one path/,
    ],
  ])("%s", (_, operations, message) => {
    expect(() => apiOf({ operations: operations() })).toThrow(message);
  });
});

describe.each([
  ["plan", (writes) => planned({}, () => ({ writes: writes(), result }))],
  ["handler", (writes) => handled(() => ({ writes: writes(), data: {} }))],
])("a %s", (_, define) => {
  it("calls $defaultFn and $onUpdate for each row of each call", async () => {
    const add = define(() => [insert([{}, {}])]);
    await call(add);
    await call(add);
    const added = await storedRooms();
    expect(new Set(added.flatMap(({ id, version }) => [id, version])).size).toBe(8);

    const rename = define(() => [db.update(rooms).set({ name: "B" })]);
    const versions = new Set([added[0].version]);
    for (const _ of [1, 2]) {
      await call(rename);
      versions.add((await storedRooms())[0].version);
    }
    expect(versions.size).toBe(3);
  });
});

describe("an answer has the members and types of its output", () => {
  const Room = z.object({ name: z.string() });
  const room = { name: "A", code: "1234" };

  it("from a plan's values, on a replay too", async () => {
    const values = { isOpen: true, tags: ["a"], floors: 2, note: "[1]", code: "1234" };
    const output = z.object({
      isOpen: z.boolean(),
      tags: z.array(z.string()),
      floors: z.int(),
      note: z.string(),
    });
    const echo = planned(values, (v) => ({ result: selectJson({ ...v }).from(oneRow) }), {
      output,
    });
    const options = { idempotencyKey: crypto.randomUUID() };
    for (const { text } of [await call(echo, options), await call(echo, options)]) {
      expect(text).toContain('{"isOpen":true,"tags":["a"],"floors":2,"note":"[1]"}');
    }
  });

  it("from a boolean column that may be null", async () => {
    await call(returning(() => insert([{ isOpen: null }, { isOpen: false }, { isOpen: true }])));
    const plan = () => ({ table: rooms, entry: jsonObject({ isOpen: rooms.isOpen }) });
    const { data } = await call(
      defineList({ ...TRIAL, input: fields(pageFields), values: () => ({}), plan }),
    );
    expect(data).toEqual([{ isOpen: true }, { isOpen: false }, { isOpen: null }]);
  });

  it.each([
    ["an object", Room, room, { name: "A" }],
    ["a list", z.array(Room.nullable()), [room, null], [{ name: "A" }, null]],
    ["a tuple", z.tuple([z.int(), Room]), [1, room], [1, { name: "A" }]],
    ["a record", z.record(z.string(), Room), { a: room }, { a: { name: "A" } }],
    ["a union", z.union([z.object({ id: z.int() }), Room]), room, { name: "A" }],
    ["a union with text", z.union([z.array(Room), z.string()]), "[draft", "[draft"],
    ["an intersection", Room.and(z.object({ id: z.int().optional() })), room, { name: "A" }],
    ["a date", z.iso.datetime(), new Date(0), "1970-01-01T00:00:00.000Z"],
  ])("from a handler, in %s", async (_, schema, value, expected) => {
    const declaration = {
      ...TRIAL,
      output: z.object({ value: schema }),
      handler: () => ({ data: { value } }),
    };
    for (const define of [defineRead, defineWrite]) {
      expect((await call(define(declaration))).data).toEqual({ value: expected });
    }
  });
});
