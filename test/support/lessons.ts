// A small API of handlers, with public operations and a sorted list. The shared suites run on it
// too, so that they hold the engine to its promises whatever app.ts lists.
import { and, count, eq } from "drizzle-orm";
import * as sqlite from "drizzle-orm/sqlite-core";
import * as z from "zod";
import {
  accounts,
  apiKeys,
  db,
  defineList,
  defineProblem,
  defineRead,
  defineResource,
  defineWrite,
  fields,
  id,
  integer,
  newApiKey,
  newId,
  notFound,
  pageFields,
  type Read,
  text,
} from "#core";
import { accounts as accountsResource } from "../../src/resources/accounts/index.ts";
import { createWorker } from "../../src/worker.ts";
import { about, apiOf, useTables } from "./declared.ts";

export const lessons = sqlite.sqliteTable("test_lessons", {
  seq: sqlite.integer().primaryKey(),
  id: sqlite.text().notNull(),
  accountId: sqlite.text().notNull(),
  title: sqlite.text().notNull(),
  places: sqlite.integer().notNull(),
});

export const seats = sqlite.sqliteTable("test_seats", {
  id: sqlite.text().primaryKey(),
  lessonId: sqlite.text().notNull(),
});

export const useLessonTables = () =>
  useTables({
    test_lessons: "seq integer primary key, id text unique, accountId text, title text, places int",
    test_seats: "id text primary key, lessonId text, unique (lessonId, id)",
  });

const Lesson = z.object({ id: z.string(), title: z.string(), places: z.int() });
const lessonId = id("les", "The lesson's id");
const lessonNotFound = notFound("lesson", "listLessons");
const lessonFull = defineProblem({
  code: "LESSON_FULL",
  status: 409,
  message: "The lesson has no place left.",
  advice: "Choose another lesson.",
});

async function findLesson(id: string, accountId: string, read: Read) {
  const isOwn = and(eq(lessons.id, id), eq(lessons.accountId, accountId));
  const [lesson] = await read(db.select().from(lessons).where(isOwn));
  if (!lesson) throw lessonNotFound;
  return lesson;
}

const countSeats = async (id: string, read: Read) =>
  (await read(db.select({ taken: count() }).from(seats).where(eq(seats.lessonId, id))))[0].taken;

const createLesson = defineWrite({
  id: "createLesson",
  route: "POST /test-lessons",
  status: 201,
  scope: "lessons:write",
  ...about("Create a lesson"),
  input: fields({
    title: text("Its title", { max: 50 }),
    places: integer("Its places", { min: 0, max: 100 }),
  }),
  example: { title: "Pottery", places: 6 },
  output: Lesson,
  handler({ input, caller }) {
    const lesson = { ...input, id: newId("les"), accountId: caller.accountId };
    return { writes: [db.insert(lessons).values(lesson)], data: lesson };
  },
});

const takeSeat = defineWrite({
  id: "takeSeat",
  route: "POST /test-lessons/{id}/seats",
  status: 201,
  scope: "lessons:write",
  ...about("Take a seat"),
  input: fields({ id: lessonId }),
  output: z.object({ id: z.string(), number: z.int() }),
  problems: [lessonNotFound, lessonFull],
  async handler({ input, caller, read }) {
    const lesson = await findLesson(input.id, caller.accountId, read);
    const taken = await countSeats(lesson.id, read);
    if (taken >= lesson.places) throw lessonFull;
    const seat = { id: newId("seat"), lessonId: lesson.id };
    return { writes: [db.insert(seats).values(seat)], data: { ...seat, number: taken + 1 } };
  },
});

const addPlace = defineWrite({
  id: "addPlace",
  route: "POST /test-lessons/{id}/grow",
  scope: "lessons:write",
  ...about("Add a place"),
  input: fields({ id: lessonId }),
  output: Lesson,
  problems: [lessonNotFound],
  async handler({ input, caller, read }) {
    const lesson = await findLesson(input.id, caller.accountId, read);
    const places = lesson.places + 1;
    return {
      writes: [db.update(lessons).set({ places }).where(eq(lessons.id, lesson.id))],
      data: { ...lesson, places },
    };
  },
});

const getLesson = defineRead({
  id: "getLesson",
  route: "GET /test-lessons/{id}",
  scope: "lessons:read",
  ...about("Read a lesson"),
  input: fields({ id: lessonId }),
  output: Lesson.extend({ taken: z.int() }),
  problems: [lessonNotFound],
  async handler({ input, caller, read }) {
    const lesson = await findLesson(input.id, caller.accountId, read);
    return { data: { ...lesson, taken: await countSeats(lesson.id, read) } };
  },
});

const listLessons = defineList({
  id: "listLessons",
  route: "GET /test-lessons",
  scope: "lessons:read",
  ...about("List your lessons"),
  input: fields(pageFields),
  output: Lesson,
  handler: ({ caller }) => ({
    table: lessons,
    entry: (row) => row,
    visible: eq(lessons.accountId, caller.accountId),
    orderBy: lessons.title,
  }),
});

const browseLessons = defineList({
  id: "browseLessons",
  route: "GET /test-timetable",
  auth: "none",
  ...about("List all lessons"),
  input: fields(pageFields),
  output: Lesson.pick({ title: true }),
  handler: () => ({ table: lessons, entry: (row) => row }),
});

const enrol = defineWrite({
  id: "enrol",
  route: "POST /test-pupils",
  status: 201,
  auth: "none",
  rateLimit: { limit: 5, window_seconds: 3600 },
  ...about("Get an account and its key"),
  input: fields({ name: text("Your name", { max: 50 }) }),
  example: { name: "Pupil" },
  output: z.object({ id: z.string(), secret: z.string().nullable() }),
  handler({ input: { name }, now }) {
    const account = { id: newId("acct"), name, createdAt: now };
    const scopes = ["lessons:read"];
    const { row, secret } = newApiKey({ accountId: account.id, name, scopes, createdAt: now });
    return {
      writes: [db.insert(accounts).values(account), db.insert(apiKeys).values(row)],
      data: { id: account.id, secret: null },
      reveal: { secret },
    };
  },
});

export const lessonsApi = apiOf(
  accountsResource,
  defineResource({
    scopes: { "lessons:read": "See lessons", "lessons:write": "Create and fill lessons" },
    operations: [createLesson, takeSeat, addPlace, getLesson, listLessons, browseLessons, enrol],
  }),
);

export const lessonsWorker = createWorker(lessonsApi);
