// A small API of the tests' own. Whatever commits leaves a mark, so that a test can count commits.
import { env } from "cloudflare:workers";
import { sql } from "drizzle-orm";
import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { db, defineApi, defineResource } from "#core";
import { events } from "../../../src/resources/events/index.ts";
import { createWorker } from "../../../src/worker.ts";

export const marks = sqliteTable("marks", { seq: integer().primaryKey(), name: text().notNull() });

export const mark = (name) => db.insert(marks).values({ name: sql`${name}` });

export const clearMarks = () =>
  env.DB.exec(
    "create table if not exists marks (seq integer primary key, name text not null); delete from marks",
  );

export const dropMarks = () => env.DB.exec("drop table marks");

export const marked = async () =>
  (await env.DB.prepare("select name from marks order by seq").raw()).flat();

export const workerOf = (...resources) =>
  createWorker(
    defineApi({
      name: "workshop",
      title: "Workshop",
      version: "1.0.0",
      summary: "An API for tests.",
      walkthrough: [],
      resources: [events, ...resources.map(defineResource)],
    }),
  );

/** What every operation has to say of itself. */
export const described = { scope: "admin", summary: "Work", description: "Call this to work." };
