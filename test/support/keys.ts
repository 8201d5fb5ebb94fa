import { env } from "cloudflare:workers";
import type { Input } from "../../client/types.ts";
import { hashSecret, newSecret } from "../../src/core/access/secret.ts";
import { newId } from "../../src/core/ids.ts";
import { deployment, must, send, underTest } from "./http.ts";
import { ticketsApi, ticketsWorker } from "./tickets.ts";
import type { AnyRoute, Caller, Deployment, SendOptions } from "./types.ts";

/** Keeps the limiter out of tests that are not about it. */
export const NO_LIMIT = { limit: 400_000, window_seconds: 86_400 };

/** Unlike that one, this refills fast enough to be leased, so most calls skip the limiter. */
export const BUSY = { limit: 1_000_000, window_seconds: 1 };

/** The first key cannot come from the API, so it goes into D1 as `npm run admin-key` puts it. */
async function insertAdmin() {
  const [secret, accountId, now] = [newSecret(), newId("acct"), new Date().toISOString()];
  await env.DB.batch([
    env.DB.prepare("insert into accounts (id, name, created_at) values (?, 'Admin', ?)").bind(
      accountId,
      now,
    ),
    env.DB.prepare(
      `insert into api_keys (id, account_id, secret_hash, name, scopes, rate_limit, created_at)
       values (?, ?, ?, 'Admin', '["admin"]', ?, ?)`,
    ).bind(newId("key"), accountId, hashSecret(secret), JSON.stringify(NO_LIMIT), now),
  ]);
  return secret;
}

let adminSecret: string | undefined;

export async function adminKey() {
  adminSecret ??= await insertAdmin();
  return adminSecret;
}

/** For a test that empties the database. */
export function forgetAdminKey() {
  adminSecret = undefined;
}

export const asAdmin = async <R extends AnyRoute>(route: R, body?: unknown) =>
  must(route, { key: await adminKey(), body });

/** The whole answer, for a request that may fail. The other options are those of `send`. */
export const tryAsAdmin = async <R extends AnyRoute>(
  route: R,
  body?: unknown,
  options?: SendOptions,
) => send(route, { key: await adminKey(), body, ...options });

export const limiterOf = ({ key }: { key: string }) => env.LIMITER.getByName(hashSecret(key));

export type KeyFields = Partial<Input<"POST /accounts/{id}/keys">> & {
  account_id?: string;
  /** The deployment that issues it, if not the usual one. The key remembers it. */
  via?: Deployment;
};

const ticketsIssuer = deployment({}, ticketsWorker);

/** A key needs a scope. While app.ts has none for agents, it gets some that open nothing there. */
const agentIssuer = (via?: Deployment) =>
  underTest.api.agentScopes.length > 0
    ? { scopes: underTest.api.agentScopes, via }
    : { scopes: ticketsApi.agentScopes, via: ticketsIssuer };

/** An agent's key, in a new account unless `account_id` is given. Takes createApiKey's fields. */
export async function newKey({ account_id, via, ...fields }: KeyFields = {}): Promise<Caller> {
  const account = account_id ?? (await asAdmin("POST /accounts", { name: "Customer" })).id;
  const usual = fields.scopes ? { via } : agentIssuer(via);
  const body = { name: "Agent", scopes: usual.scopes, rate_limit: NO_LIMIT, ...fields };
  const { secret, ...created } = await must(`POST /accounts/${account}/keys`, {
    key: await adminKey(),
    body,
    via: usual.via,
  });
  return { key: secret, ...created, ...(via && { via }) };
}

/** A person's key, which holds an agent's scopes too. */
export const newOwner = (fields?: KeyFields) =>
  newKey({ name: "Owner", scopes: ["account:manage", ...underTest.api.agentScopes], ...fields });

/** A key that `owner` issues. */
export async function newChild({ key, account_id }: Caller, fields?: KeyFields): Promise<Caller> {
  const body = { name: "Agent", scopes: underTest.api.agentScopes, ...fields };
  const { secret, ...created } = await must(`POST /accounts/${account_id}/keys`, { key, body });
  return { key: secret, ...created };
}
