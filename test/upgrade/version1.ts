// Puts the recorded deployment in place of the one that the other tests share. It has to be in `DB`
// itself, because that is the binding which the Durable Objects read.

import { applyD1Migrations, reset, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { hash } from "node:crypto";
import { forgetAdminKey } from "../support/keys.ts";
import database from "./version1/database.sql?raw";
import readLines from "./version1/reads.jsonl?raw";
import state from "./version1/state.json";
import writeLines from "./version1/writes.jsonl?raw";

const linesOf = (text) => text.trim().split("\n");

export const { stoppedAt, secrets, delivered } = state;
export const reads = linesOf(readLines).map((line) => JSON.parse(line));
export const writes = linesOf(writeLines).map((line) => JSON.parse(line));

/** Fills version 1's tables, with `moreRows` if given, and then applies every later migration. */
export async function upgrade(moreRows = []) {
  await reset();
  await applyD1Migrations(env.DB, env.TEST_MIGRATIONS.slice(0, 1));
  await env.DB.batch([...linesOf(database), ...moreRows].map((sql) => env.DB.prepare(sql)));
  const limiter = env.LIMITER.getByName(hash("sha256", secrets.limited));
  await runInDurableObject(limiter, (_, { storage }) => storage.put(state.limiter));
  await applyD1Migrations(env.DB, env.TEST_MIGRATIONS);
}

export async function startAfresh() {
  await reset();
  await applyD1Migrations(env.DB, env.TEST_MIGRATIONS);
  forgetAdminKey();
}
