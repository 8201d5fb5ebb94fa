import type { Api } from "#core";
import type { PageContext } from "../../pages/context.ts";
import { findSession, redirectToSignIn } from "../../sign-in/session.ts";
import { actionPage } from "./action-page.tsx";
import { FORM_KEY, placeAt } from "./addresses.ts";
import { NotHere } from "./failures.tsx";
import { homePage } from "./home-page.tsx";
import { listPage } from "./list-page.tsx";
import { recordPage } from "./record-page.tsx";
import { may, startRequest } from "./request.ts";
import { siteMapOf } from "./site-map.ts";

export async function serveConsole(c: PageContext, api: Api): Promise<Response> {
  const session = await findSession(c);
  if (!session) return redirectToSignIn(c);

  const url = new URL(c.req.url);
  const site = siteMapOf(api);
  const { page, action, ids } = placeAt(url.pathname, site);
  if (action && c.req.method === "GET" && !url.searchParams.has(FORM_KEY)) {
    // In the address, the idempotency key outlasts a reload and the Back button.
    url.searchParams.set(FORM_KEY, crypto.randomUUID());
    return c.redirect(url.pathname + url.search, 303);
  }

  const request = startRequest(c, api, site, session);
  // A posted form hears of a refusal from its call, and so keeps what was typed.
  if (!action || c.req.method !== "POST") await request.admitted;
  const screen = action ?? page;
  if (screen && !may(request, screen)) {
    return c.html(<NotHere request={request} title="Your key does not allow this" />, 403);
  }
  if (action) return actionPage(request, action, ids);
  if (page) return (page.isList ? listPage : recordPage)(request, page, ids);
  if (/^\/console\/?$/.test(url.pathname)) return homePage(request);
  return c.html(<NotHere request={request} title="There is no such page" />, 404);
}
