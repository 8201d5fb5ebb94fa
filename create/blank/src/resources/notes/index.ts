// An example. To remove it, delete this folder, its tests and its line in app.ts.
import { defineResource } from "#core";
import { createNote } from "./create-note.ts";
import { getNote } from "./get-note.ts";
import { listNotes } from "./list-notes.ts";
import { noteCreated } from "./schemas.ts";

export const notes = defineResource({
  scopes: { "notes:read": "See the account's notes", "notes:write": "Write notes" },
  agentScopes: ["notes:read", "notes:write"],
  operations: [createNote, getNote, listNotes],
  events: [noteCreated],
});
