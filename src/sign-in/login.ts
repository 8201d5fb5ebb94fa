import { findGrant, refusalOf } from "../core/access/grant.ts";
import { findSecretIn, hashSecret, isWellFormed } from "../core/access/secret.ts";
import type { PageContext } from "../pages/context.ts";
import { postedFields } from "../pages/form.ts";

/** The id of the API key that the person will act as, or what to tell them. */
export type Login = { keyId: string; error?: undefined } | { keyId?: undefined; error: string };

/** Decides who posted the sign-in form. To use a login of your own, replace this function. */
export async function logIn(c: PageContext): Promise<Login> {
  const { password } = await postedFields(c);
  // A pasted key often brings quotes, spaces or "Bearer" with it.
  const secret = findSecretIn(String(password));
  const grant = isWellFormed(secret) && (await findGrant(c.var.context, hashSecret(secret)));
  if (!grant) return { error: "That is not a key for this site. Check that you copied all of it." };

  const refusal = refusalOf(grant, new Date().toISOString());
  if (refusal) return { error: `That key no longer works (${refusal.type.title}).` };
  return { keyId: grant.keyId };
}
