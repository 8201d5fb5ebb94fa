// A resource with no hints and no get operation, as a newcomer might write it.
import { eq } from "drizzle-orm";
import { integer as number, sqliteTable, text as string } from "drizzle-orm/sqlite-core";
import * as z from "zod";
import {
  amount,
  applyClear,
  clearField,
  db,
  defineList,
  defineResource,
  defineWrite,
  fields,
  id,
  integer,
  invalidField,
  list,
  money,
  newId,
  pageFields,
  text,
  time,
  timestamp,
} from "#core";
import { about } from "../support/declared.ts";

export const TABLES = {
  console_books:
    "seq integer primary key, id text unique, name text, blurb text, fee integer, due_at text",
};

const books = sqliteTable("console_books", {
  seq: number().primaryKey(),
  id: string().notNull(),
  name: string().notNull(),
  blurb: string(),
  fee: number().notNull(),
  due_at: string(),
});

const Book = z.object({
  id: z.string(),
  name: z.string(),
  blurb: z.string().nullable(),
  fee: money("The fee"),
  due_at: timestamp("When it is due").nullable(),
});

const bookId = id("book", "The book's id");
const bookFields = {
  name: text("What is on its spine", { max: 40 }),
  blurb: text("What is on its back", { max: 1000 }).optional(),
  fee: amount("What a loan costs", { min: 0, max: 1_000_000 }),
  due_at: time("When it is due back", { example: "2099-01-01T00:00:00Z" }).optional(),
};

const LoanRequest = fields({
  lines: list(
    "What to lend",
    fields({ book_id: bookId, weeks: integer("For how long", { min: 1, max: 4000 }) }),
    { min: 1, max: 5 },
  ),
});

export const library = defineResource({
  operations: [
    defineList({
      ...about("List books"),
      id: "listBooks",
      route: "GET /books",
      scope: null,
      input: fields(pageFields),
      output: Book,
      handler: () => ({ table: books, entry: (row) => row }),
    }),
    defineWrite({
      ...about("Add a book"),
      id: "addBook",
      route: "POST /books",
      status: 201,
      scope: "admin",
      input: fields(bookFields),
      output: Book,
      async handler({ input, read }) {
        const [twin] = await read(db.select().from(books).where(eq(books.fee, 1)));
        if (twin && input.fee === 1)
          throw invalidField("fee", `'fee' is kept for book ${twin.id}.`);
        const book = { id: newId("book"), blurb: null, due_at: null, ...input };
        return { writes: [db.insert(books).values(book)], data: book };
      },
    }),
    defineWrite({
      ...about("Change a book"),
      id: "changeBook",
      route: "PATCH /books/{id}",
      scope: "admin",
      input: fields({
        id: bookId,
        ...fields(bookFields).partial().shape,
        clear: clearField(["blurb"]),
      }),
      output: Book,
      async handler({ input, read }) {
        const isThis = eq(books.id, input.id);
        const [book] = await read(db.select().from(books).where(isThis));
        const changes = applyClear(input);
        return {
          writes: [db.update(books).set(changes).where(isThis)],
          data: { ...book, ...changes },
        };
      },
    }),
    defineWrite({
      ...about("Pulp a book"),
      id: "pulpBook",
      route: "DELETE /books/{id}",
      scope: "admin",
      input: fields({ id: bookId }),
      output: z.object({ id: z.string() }),
      handler: ({ input }) => ({
        writes: [db.delete(books).where(eq(books.id, input.id))],
        data: input,
      }),
    }),
    defineWrite({
      ...about("Lend books"),
      id: "lendBooks",
      route: "POST /loans",
      scope: null,
      input: LoanRequest,
      output: z.object({ receipt: z.string() }),
      handler({ input: { lines } }) {
        const at = lines.findIndex(({ weeks }) => weeks === 3);
        if (at >= 0) throw invalidField(`lines[${at}].weeks`, `'lines[${at}].weeks' is unlucky.`);
        return { data: { receipt: lines.map((line) => `${line.book_id} ${line.weeks}`).join() } };
      },
    }),
  ],
});
