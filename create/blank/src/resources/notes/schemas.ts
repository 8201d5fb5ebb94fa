import * as z from "zod";
import { defineEvent, timestamp } from "#core";

export const Note = z
  .object({
    id: z.string().describe("The note's id, which starts with note_."),
    title: z.string().describe("The note's title."),
    body: z.string().nullable().describe("What the note says, or null."),
    created_at: timestamp("When it was written"),
  })
  .meta({ id: "Note" });

export const noteCreated = defineEvent("note.created", Note);
