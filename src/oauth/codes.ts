import { randomBytes } from "@noble/hashes/utils.js";
import { eq, lte } from "drizzle-orm";
import { db, defineSweep, type Grant, type Runtime, readGrant } from "#core";
import { refusalOf } from "../core/access/grant.ts";
import { hashSecret } from "../core/access/secret.ts";
import { toBase64Url } from "../core/base64url.ts";
import type { WorkContext } from "../core/context.ts";
import { commitInBackground } from "../core/idempotency/background.ts";
import { sha256 } from "../core/sha256.ts";
import { canPassOn, issueChildKey } from "../resources/accounts/issue-key.ts";
import { OWNER_SCOPE } from "../resources/accounts/owner.ts";
import type { AuthorizationRequest } from "./authorization-request.ts";
import { OAuthError } from "./errors.ts";
import { revokeChildKey } from "./revoke.ts";
import { oauthCodes, type Terms } from "./tables.ts";

const LIFETIME_MS = 60_000;
/** Uses this close together are one exchange sent several times, and not a theft. */
const RACE_MS = 5000;
/** For this long, a second use is recognised. */
const KEEP_MS = 86_400_000;

export async function issueCode(
  { clientId, redirectUri, codeChallenge }: AuthorizationRequest,
  { parent, terms }: { parent: Grant; terms: Terms },
  context: WorkContext,
): Promise<string> {
  const code = toBase64Url(randomBytes(32));
  await commitInBackground(
    { route: "POST /oauth/authorize" },
    (handlerContext) => ({
      // The key is made later, but only now can the person be told that there is no room for it.
      guards: issueChildKey(parent, terms, handlerContext).guards,
      writes: [
        db.insert(oauthCodes).values({
          codeHash: hashSecret(code),
          clientId,
          redirectUri,
          codeChallenge,
          parentKeyId: parent.keyId,
          terms,
          expiresAt: new Date(Date.now() + LIFETIME_MS).toISOString(),
        }),
      ],
    }),
    context,
  );
  return code;
}

export interface Redemption {
  code: string;
  clientId: string;
  codeVerifier: string;
  /** OAuth 2.1 no longer asks a client to send it. */
  redirectUri: string | undefined;
}

type Token = Terms & { secret: string };

const invalidGrant = (why: string): OAuthError => new OAuthError("invalid_grant", why);

/** The key and the code's mark commit together, and only if the code is still as it was read. */
export async function redeemCode(redemption: Redemption, context: WorkContext): Promise<Token> {
  const isThisCode = eq(oauthCodes.codeHash, hashSecret(redemption.code));
  const arrivedAt = Date.now();
  let token!: Token;
  await commitInBackground(
    { route: "POST /oauth/token" },
    async (handlerContext) => {
      const { read, now } = handlerContext;
      const [code] = await read(db.select().from(oauthCodes).where(isThisCode));
      if (!code) throw invalidGrant("The code is not known.");
      mustMatch(redemption, code);
      if (code.redeemed) {
        // RFC 6749, 4.1.2: whoever came first may have stolen it.
        const isRace = arrivedAt - Date.parse(code.redeemed.at) < RACE_MS;
        if (!isRace) await revokeChildKey(context, { id: code.redeemed.keyId });
        throw invalidGrant("The code has been used.");
      }
      if (code.expiresAt <= now) throw invalidGrant("The code has expired.");

      const { terms } = code;
      const parent = await readGrant(read, code.parentKeyId);
      if (!parent || !mayStillGrant(parent, terms, now)) {
        throw invalidGrant("The key that consented has since been stopped or narrowed.");
      }
      const { id, secret, guards, writes } = issueChildKey(parent, terms, handlerContext);
      token = { ...terms, secret };
      const redeemed = { keyId: id, at: now };
      return {
        guards,
        writes: [...writes, db.update(oauthCodes).set({ redeemed }).where(isThisCode)],
      };
    },
    context,
  );
  return token;
}

function mustMatch(sent: Redemption, code: typeof oauthCodes.$inferSelect): void {
  if (sent.clientId !== code.clientId) throw invalidGrant("The code is another client's.");
  if (sent.redirectUri && sent.redirectUri !== code.redirectUri) {
    throw invalidGrant("'redirect_uri' is not the one that the code was sent to.");
  }
  if (toBase64Url(sha256(sent.codeVerifier)) !== code.codeChallenge) {
    throw invalidGrant("'code_verifier' does not match the 'code_challenge'.");
  }
}

const mayStillGrant = (parent: Grant, { scopes }: Terms, now: string): boolean =>
  !refusalOf(parent, now, [OWNER_SCOPE]) && scopes.every((scope) => canPassOn(parent, scope));

const deleteOld = defineSweep<{ before: string }>(oauthCodes, (v) =>
  lte(oauthCodes.expiresAt, v.before),
);

export const sweepOAuthCodes = (runtime: Runtime): Promise<void> =>
  deleteOld(runtime, { before: new Date(Date.now() - KEEP_MS).toISOString() });
