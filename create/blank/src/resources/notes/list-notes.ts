import { eq } from "drizzle-orm";
import { defineList, fields, pageFields } from "#core";
import { Note } from "./schemas.ts";
import { notes } from "./tables.ts";

export const listNotes = defineList({
  id: "listNotes",
  route: "GET /notes",
  scope: "notes:read",
  summary: "List notes",
  description: "Call this to see your account's notes, newest first.",
  input: fields(pageFields),
  output: Note,

  handler: ({ caller }) => ({
    table: notes,
    visible: eq(notes.account_id, caller.accountId),
  }),
});
