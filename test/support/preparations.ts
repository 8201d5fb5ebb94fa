// Preparations for the operations that every API has. A resource keeps its own in
// test/resources/<name>/preparations.ts.
import { env } from "cloudflare:workers";
import { newId } from "#core";
import { must } from "./http.ts";
import { newKey } from "./keys.ts";
import type { Caller, Preparations } from "./types.ts";

/** From another key of the caller's account, since no key decides its own. */
async function newApproval({ caller: { account_id } }: { caller: Caller }) {
  const [id, asker] = [newId("apr"), await newKey({ account_id })];
  await env.DB.prepare(
    `insert into approvals (id, account_id, api_key_id, operation, route, fingerprint, description,
       cost, currency, status, created_at, expires_at)
     values (?1, ?2, ?3, 'spend', 'POST /spend', ?1, 'Spend', 1, 'USD', 'pending', ?4, ?5)`,
  )
    .bind(id, account_id, asker.id, new Date().toISOString(), "2099-01-01T00:00:00.000Z")
    .run();
  return { id };
}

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

export const PREPARATIONS = {
  listApiKeys: ({ caller }) => ({ id: caller.account_id }),

  listApprovals: async (scene) => void (await newApproval(scene)),
  getApproval: newApproval,
  approveRequest: newApproval,
  denyRequest: newApproval,

  retryTask: newFailedTask,
  discardTask: newFailedTask,

  listEvents: ({ recordEvents }) => recordEvents(),

  async skipWebhookEvent({ caller, recordEvents }) {
    await recordEvents();
    return { event_id: (await must("GET /webhook", caller)).next_event_id };
  },
} satisfies Preparations;
