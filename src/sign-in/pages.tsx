import type { FC } from "hono/jsx";
import type { Api } from "#core";
import { countPublicCall } from "../core/access/authenticate.ts";
import { KEY_PREFIX } from "../core/access/secret.ts";
import type { PageContext } from "../pages/context.ts";
import { Field, Layout } from "../pages/layout.tsx";
import { logIn } from "./login.ts";
import { endSession, signInPath, startSession } from "./session.ts";

const TRIES = { name: "sign-in", limit: 20, window_seconds: 60 };

/** Where to go afterwards: always on this site, whatever the link says. */
function nextOf(c: PageContext): string {
  const { origin } = c.var.context;
  const url = URL.parse(c.req.query("next") ?? "/", origin);
  // A browser takes a path that starts with // for another host.
  const isOurs = url?.origin === origin && !url.pathname.startsWith("//");
  return isOurs ? url.pathname + url.search : "/";
}

export const showSignIn = async (c: PageContext, api: Api, error?: string): Promise<Response> =>
  c.html(
    <Layout site={api.title} title="Sign in" narrow>
      <form class="card" method="post" action={signInPath(nextOf(c))}>
        <Field
          name="password"
          label="Your key"
          hint={`Paste the key that ${api.title} gave you. It starts with ${KEY_PREFIX}.`}
          error={error}
          control={(it) => (
            <input {...it} type="password" autocomplete="current-password" required autofocus />
          )}
        />
        <div class="actions">
          <button type="submit" class="primary">
            Sign in
          </button>
        </div>
      </form>
      <p class="hint">You stay signed in on this browser for 12 hours, or until you sign out.</p>
    </Layout>,
    error ? 400 : 200,
  );

export async function submitSignIn(c: PageContext, api: Api): Promise<Response> {
  await countPublicCall(c.var.context, TRIES);
  const { keyId, error } = await logIn(c);
  if (keyId === undefined) return showSignIn(c, api, error);
  await startSession(c, keyId);
  return c.redirect(nextOf(c), 303);
}

export async function signOut(c: PageContext): Promise<Response> {
  await endSession(c);
  return c.redirect(signInPath(nextOf(c)), 303);
}

/** Says who is signed in. After signing out and in again, the person comes to `next`. */
export const SignOut: FC<{ keyName: string; next: string }> = ({ keyName, next }) => (
  <form class="hint" method="post" action={`/sign-out?${new URLSearchParams({ next })}`}>
    Signed in as <bdi>{keyName}</bdi>.{" "}
    <button type="submit" class="link">
      Sign out
    </button>
  </form>
);
