import { randomBytes } from "@noble/hashes/utils.js";
import { and, eq, gt, lte } from "drizzle-orm";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import {
  apiKeys,
  db,
  defineQuery,
  defineSweep,
  type Grant,
  type Placeholders,
  type Runtime,
  selectJson,
} from "#core";
import { findGrant, refusalOf } from "../core/access/grant.ts";
import { hashSecret } from "../core/access/secret.ts";
import { toBase64Url } from "../core/base64url.ts";
import type { PageContext } from "../pages/context.ts";
import { sessions } from "./tables.ts";

const COOKIE = "session";
const LIFETIME_SECONDS = 12 * 3600;

/** Who is signed in. */
export interface Session {
  /** What their key may do at this moment. */
  grant: Grant;
  keyName: string;
  /** Names the key's limiter. */
  secretHash: string;
}

/** __Host- keeps a sibling subdomain from planting the cookie, but needs https. */
const prefixFor = (c: PageContext): "host" | undefined =>
  c.var.context.origin.startsWith("https:") ? "host" : undefined;

function tokenHashOf(c: PageContext): string | undefined {
  const token = getCookie(c, COOKIE, prefixFor(c));
  return token && hashSecret(token);
}

const selectSession = defineQuery((v: Placeholders<{ tokenHash: string; now: string }>) => ({
  rows: selectJson({ keyName: apiKeys.name, secretHash: apiKeys.secretHash })
    .from(sessions)
    .innerJoin(apiKeys, eq(apiKeys.id, sessions.keyId))
    .where(and(eq(sessions.tokenHash, v.tokenHash), gt(sessions.expiresAt, v.now))),
}));

/** @example const session = await findSession(c); if (!session) return redirectToSignIn(c); */
export async function findSession(c: PageContext): Promise<Session | undefined> {
  const { context } = c.var;
  const tokenHash = tokenHashOf(c);
  if (!tokenHash) return undefined;

  const now = new Date().toISOString();
  const [key] = await selectSession(context, { tokenHash, now });
  const grant = key && (await findGrant(context, key.secretHash));
  if (!grant || refusalOf(grant, now)) return undefined;
  context.log.key_id = grant.keyId;
  context.log.account_id = grant.accountId;
  return { ...key, grant };
}

/** This page's path and query, for coming back to it. */
export const pathOf = (c: PageContext): string => c.req.url.slice(c.var.context.origin.length);

export const signInPath = (next: string): string => `/sign-in?${new URLSearchParams({ next })}`;

export const redirectToSignIn = (c: PageContext): Response =>
  c.redirect(signInPath(pathOf(c)), 303);

const insertSession = defineQuery((v: Placeholders<typeof sessions.$inferSelect>) => ({
  writes: [
    db.insert(sessions).values({ tokenHash: v.tokenHash, keyId: v.keyId, expiresAt: v.expiresAt }),
  ],
}));

export async function startSession(c: PageContext, keyId: string): Promise<void> {
  await forgetSession(c);
  const token = toBase64Url(randomBytes(32));
  const expiresAt = new Date(Date.now() + LIFETIME_SECONDS * 1000).toISOString();
  await insertSession(c.var.context, { tokenHash: hashSecret(token), keyId, expiresAt });
  setCookie(c, COOKIE, token, {
    prefix: prefixFor(c),
    httpOnly: true,
    // Not Strict, because people come by a link from their assistant.
    sameSite: "Lax",
    maxAge: LIFETIME_SECONDS,
  });
}

export async function endSession(c: PageContext): Promise<void> {
  await forgetSession(c);
  deleteCookie(c, COOKIE, { prefix: prefixFor(c) });
}

const deleteSession = defineQuery((v: Placeholders<{ tokenHash: string }>) => ({
  writes: [db.delete(sessions).where(eq(sessions.tokenHash, v.tokenHash))],
}));

async function forgetSession(c: PageContext): Promise<void> {
  const tokenHash = tokenHashOf(c);
  if (tokenHash) await deleteSession(c.var.context, { tokenHash });
}

const deleteExpired = defineSweep<{ now: string }>(sessions, (v) => lte(sessions.expiresAt, v.now));

export const sweepSessions = (runtime: Runtime): Promise<void> =>
  deleteExpired(runtime, { now: new Date().toISOString() });
