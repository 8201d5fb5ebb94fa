import { and, eq } from "drizzle-orm";
import { db, defineProblem, defineWrite, fields, newId, text } from "#core";
import { Note, noteCreated } from "./schemas.ts";
import { notes } from "./tables.ts";

const titleTaken = defineProblem({
  code: "TITLE_TAKEN",
  status: 409,
  field: "title",
  message: "The account already has a note with this 'title'.",
  advice: "Find that note with listNotes, or choose another 'title'.",
});

export const createNote = defineWrite({
  id: "createNote",
  route: "POST /notes",
  status: 201,
  location: "/notes",
  scope: "notes:write",
  summary: "Write a note",
  description: "Call this to keep some text under a title that the account has not used yet.",
  input: fields({
    title: text("The note's title", { max: 200, example: "Ideas", trim: true }),
    body: text("What the note says", { max: 10_000 }).optional(),
  }),
  example: { title: "Ideas" },
  output: Note,
  problems: [titleTaken],

  // The write commits only if this read would still find nothing, so racing callers get one note.
  async handler({ input: { title, body = null }, caller, now, read }) {
    const hasTitle = and(eq(notes.account_id, caller.accountId), eq(notes.title, title));
    const [existing] = await read(db.select({ id: notes.id }).from(notes).where(hasTitle));
    if (existing) throw titleTaken;

    const note = { id: newId("note"), account_id: caller.accountId, title, body, created_at: now };
    return { writes: [db.insert(notes).values(note), noteCreated.record(note)], data: note };
  },
});
