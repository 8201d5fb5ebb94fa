import { env } from "cloudflare:workers";
import { newId } from "#core";
import { newKey } from "../../support/keys.ts";
import type { Caller, Preparations } from "../../support/types.ts";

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

export const PREPARATIONS = {
  createAccount: () => ({ name: "Corner café" }),
  listApiKeys: ({ caller }) => ({ id: caller.account_id }),

  listApprovals: async (scene) => void (await newApproval(scene)),
  getApproval: newApproval,
  approveRequest: newApproval,
  denyRequest: newApproval,
} satisfies Preparations;
