// Preparations for the operations that every API has. A resource keeps its own in
// test/resources/<name>/preparations.ts.
import { env } from "cloudflare:workers";
import { newId } from "#core";
import { must } from "./http.ts";
import type { Preparations } from "./types.ts";

/** Of a kind that no resource declares, so that it never runs. */
async function newFailedTask() {
  const id = newId("task");
  await env.DB.prepare(
    `insert into tasks (id, type, input, not_before, gave_up_at, created_at)
     values (?1, 'retired', '{}', ?2, ?2, ?2)`,
  )
    .bind(id, new Date().toISOString())
    .run();
  return { id };
}

/** For an API that records none yet. */
async function insertEvent(accountId: string) {
  const id = newId("evt");
  const now = new Date().toISOString();
  await env.DB.prepare("insert into events values (null, ?, ?, 'retired.created', '{}', ?)")
    .bind(id, accountId, now)
    .run();
  return id;
}

export const PREPARATIONS = {
  getTask: newFailedTask,
  retryTask: newFailedTask,
  discardTask: newFailedTask,

  listEvents: ({ recordEvents }) => recordEvents(),

  async skipWebhookEvent({ caller, recordEvents }) {
    await recordEvents();
    const { next_event_id } = await must("GET /webhook", caller);
    return { event_id: next_event_id ?? (await insertEvent(caller.account_id)) };
  },
} satisfies Preparations;
