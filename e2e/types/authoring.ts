// What the compiler tells an author. types.test.ts compiles this file, and nothing runs it.
import { count, eq } from "drizzle-orm";
import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { expectTypeOf } from "vitest";
import * as z from "zod";
import {
  db,
  defineList,
  defineProblem,
  defineRead,
  defineWrite,
  fields,
  flag,
  type Grant,
  mustExist,
  type Placeholders,
  pageFields,
  selectJson,
} from "#core";

const rooms = sqliteTable("rooms", {
  seq: integer().primaryKey(),
  id: text().notNull(),
  isOpen: integer({ mode: "boolean" }).notNull(),
  cleanedAt: integer({ mode: "timestamp" }),
});
const roomTaken = defineProblem({ code: "ROOM_TAKEN", status: 409, message: "", advice: "" });

const open = {
  id: "book",
  route: "POST /rooms",
  summary: "",
  description: "",
  input: fields({ peak: flag("").default(false) }),
  output: z.object({ id: z.string() }),
} as const;
const keyed = { ...open, scope: null };
const data = { id: "room" };
const result = selectJson({ id: rooms.id }).from(rooms);
const guards = [mustExist(rooms, undefined, roomTaken)];

defineWrite({
  ...keyed,
  async handler({ input, caller, read }) {
    expectTypeOf(input).toEqualTypeOf<{ peak: boolean }>();
    expectTypeOf(caller).toEqualTypeOf<Grant>();
    expectTypeOf(await read(db.select().from(rooms))).toEqualTypeOf<
      { seq: number; id: string; isOpen: boolean; cleanedAt: Date | null }[]
    >();
    expectTypeOf(await read(db.select({ all: count() }).from(rooms))).toEqualTypeOf<
      { all: number }[]
    >();
    // @ts-expect-error A read is a promise.
    const [_room] = read(db.select().from(rooms));
    // @ts-expect-error A write is no read.
    await read(db.delete(rooms));
    return { data };
  },
});

defineRead({
  ...open,
  auth: "none",
  handler({ caller }) {
    expectTypeOf(caller).toEqualTypeOf<undefined>();
    return { data };
  },
});

defineList({
  ...keyed,
  input: fields(pageFields),
  handler: () => ({
    table: rooms,
    orderBy: rooms.cleanedAt,
    entry(row) {
      expectTypeOf(row).toEqualTypeOf<typeof rooms.$inferSelect>();
      return row;
    },
  }),
});

defineWrite({ ...keyed, handler: () => ({ result }) });
defineWrite({ ...keyed, problems: [roomTaken], handler: () => ({ guards, data }) });
// @ts-expect-error The guard's problem is not declared.
defineWrite({ ...keyed, handler: () => ({ guards, data }) });
// @ts-expect-error It has neither a scope nor auth: "none".
defineWrite({ ...open, handler: () => ({ data }) });
// @ts-expect-error It has both.
defineWrite({ ...open, auth: "none", scope: "admin", handler: () => ({ data }) });
// @ts-expect-error The data lacks a member of the output.
defineWrite({ ...keyed, handler: () => ({ data: {} }) });
// @ts-expect-error It has no answer.
defineWrite({ ...keyed, handler: () => ({ writes: [] }) });
// @ts-expect-error It has two.
defineWrite({ ...keyed, handler: () => ({ data, result }) });
// @ts-expect-error A problem is thrown, not returned.
defineWrite({ ...keyed, handler: () => roomTaken });
// @ts-expect-error A guard is no write.
defineWrite({ ...keyed, handler: () => ({ writes: guards, data }) });
// @ts-expect-error An insert needs its values.
defineWrite({ ...keyed, handler: () => ({ writes: [db.insert(rooms)], data }) });
// @ts-expect-error A result is one column of JSON.
defineWrite({ ...keyed, handler: () => ({ result: db.select().from(rooms) }) });
// @ts-expect-error It has both forms.
defineWrite({ ...keyed, handler: () => ({ data }), values: () => ({}), plan: () => ({ result }) });
// @ts-expect-error A list's input has pageFields.
defineList({ ...keyed, handler: () => ({ table: rooms, entry: () => data }) });

declare const v: Placeholders<{ name: string; guests: number; tags: string[] }>;
eq(rooms.id, v.name);
// @ts-expect-error A placeholder equals no value.
v.name === "hall";
// @ts-expect-error Nor is it a number.
v.guests * 2;
// @ts-expect-error Nor can it be compared with one.
v.guests > 2;
// @ts-expect-error It has none of its value's members.
v.tags.length;
