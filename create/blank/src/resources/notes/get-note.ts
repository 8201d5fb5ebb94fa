import { and, eq } from "drizzle-orm";
import { db, defineRead, fields, id, notFound } from "#core";
import { Note } from "./schemas.ts";
import { notes } from "./tables.ts";

const noteNotFound = notFound("note", "listNotes");

export const getNote = defineRead({
  id: "getNote",
  route: "GET /notes/{id}",
  scope: "notes:read",
  summary: "Get a note",
  description: "Call this to read one of your account's notes.",
  input: fields({ id: id("note", "The note's id, from createNote or listNotes") }),
  output: Note,
  problems: [noteNotFound],

  async handler({ input, caller, read }) {
    const isThis = and(eq(notes.id, input.id), eq(notes.account_id, caller.accountId));
    const [note] = await read(db.select().from(notes).where(isThis));
    if (!note) throw noteNotFound;
    return { data: note };
  },
});
