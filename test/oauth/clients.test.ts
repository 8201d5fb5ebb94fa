import { describe, expect, test, vi } from "vitest";
import { useTickets } from "../support/box-office.ts";
import { newBrowser, signedIn } from "../support/browser.ts";
import { stopClock } from "../support/clock.ts";
import { tally, times } from "../support/http.ts";
import { newOwner } from "../support/keys.ts";
import { ALLOW, authorizePath, CALLBACK, consent, newClientId, register } from "./flow.ts";

useTickets();

describe("registration", () => {
  test("makes every client public, whatever it asks for", async () => {
    const { status, body } = await register({
      token_endpoint_auth_method: "client_secret_post",
      grant_types: ["authorization_code", "refresh_token"],
    });
    expect(status).toBe(201);
    expect(body).toEqual({
      client_id: expect.any(String),
      client_name: "Helper",
      redirect_uris: [CALLBACK],
      token_endpoint_auth_method: "none",
      grant_types: ["authorization_code"],
      response_types: ["code"],
    });
  });

  test.for([
    "http://app.test/callback",
    "http://localhost.app.test/",
    "https://app.test/#fragment",
    "https://trusted.test@app.test/",
    "javascript:alert(1)",
    " JavaScript:alert(1)",
    "data:text/html,hi",
    "/callback",
  ])("refuses the redirect %s, and so does a forged id", async (uri) => {
    const { status, body } = await register({ redirect_uris: [CALLBACK, uri] });
    expect([status, body.error]).toEqual([400, "invalid_redirect_uri"]);

    const forged = Buffer.from(JSON.stringify({ redirect_uris: [uri] })).toString("base64url");
    const page = await newBrowser().get(authorizePath(`client_${forged}`, { redirect_uri: uri }));
    expect([page.status, page.location]).toEqual([400, null]);
  });

  test.for([[[]], [CALLBACK], [Array(100).fill(CALLBACK)]])(
    "refuses unusable redirect_uris (%#)",
    async ([redirect_uris]) => {
      expect((await register({ redirect_uris })).body.error).toBe("invalid_client_metadata");
    },
  );

  test("refuses a huge body in OAuth's form", async () => {
    const { status, body } = await register({ client_name: "x".repeat(100_000) });
    expect([status, body.error]).toEqual([413, "invalid_request"]);
  });
});

describe("a metadata document", () => {
  const ID = "https://app.test/client.json";
  const DOCUMENT = { client_id: ID, client_name: "Published", redirect_uris: [CALLBACK] };

  /** Stands in for the whole network, so that no request leaves. */
  const serve = (answer) =>
    vi.spyOn(globalThis, "fetch").mockImplementation(async (_, init) => answer(init));
  const serveDocument = (changes) => serve(() => Response.json({ ...DOCUMENT, ...changes }));

  test("names the client and its publisher, and leads to a token", async () => {
    serveDocument({
      token_endpoint_auth_method: "private_key_jwt",
      token_endpoint_auth_methods_supported: ["private_key_jwt", "none"],
    });
    const { text } = await (await signedIn(await newOwner())).get(authorizePath(ID));
    expect(text).toMatch(/<bdi>Published<.*Published by<\/dt><dd>app\.test</);
    expect((await (await consent({ clientId: ID })).redeem()).status).toBe(200);
  });

  test("cannot swap the redirect that the person was shown", async () => {
    const browser = await signedIn(await newOwner());
    serveDocument();
    const { text } = await browser.get(authorizePath(ID, { redirect_uri: undefined }));
    const [, action] = text.match(/<form class="card" method="post" action="([^"]+)"/);
    const allow = () => browser.post(action.replaceAll("&amp;", "&"), ALLOW);
    expect((await allow()).location).toContain(`${CALLBACK}?code=`);

    serveDocument({ redirect_uris: ["https://other.test/callback"] });
    expect(await allow()).toMatchObject({ status: 400, location: null });
  });

  const endless = () => new ReadableStream({ pull: (out) => out.enqueue(new Uint8Array(1024)) });
  const never = ({ signal }) =>
    new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));

  test.for([
    ["has another id", () => serveDocument({ client_id: "https://other.test/a" }), "its own URL"],
    ["lacks the redirect", () => serveDocument({ redirect_uris: [`${CALLBACK}2`] }), "may use"],
    ["needs a secret", () => serveDocument({ token_endpoint_auth_method: "x" }), "auth method"],
    ["redirects", () => serve(() => Response.redirect(`${ID}2`)), "status 302"],
    ["is not JSON", () => serve(() => new Response("<html>")), "as JSON"],
    ["never ends", () => serve(() => new Response(endless())), "over 16384 bytes"],
    ["never comes", () => serve(never), "in time"],
  ])("is refused if it %s", async ([, start, why]) => {
    const fetched = start();
    const page = await newBrowser().get(authorizePath(ID));
    expect([page.status, page.location]).toEqual([400, null]);
    expect(page.text).toContain(why);
    expect(fetched.mock.calls).toEqual([[ID, expect.objectContaining({ redirect: "manual" })]]);
  });

  test.for([
    "http://app.test/client.json",
    "https://app.test/",
    "https://user@app.test/client.json",
    "https://app.test/a/../client.json",
    "https://app.test/client.json#a",
    "https://localhost/client.json",
    "https://app.localhost/client.json",
    "https://127.0.0.2/client.json",
    "https://[::1]/client.json",
  ])("is not fetched from %s", async (id) => {
    const fetched = serveDocument({ client_id: id });
    expect((await newBrowser().get(authorizePath(id))).status).toBe(400);
    expect(fetched).not.toHaveBeenCalled();
  });

  test("is fetched only so often for one address", async () => {
    stopClock();
    const fetched = serveDocument();
    const browser = newBrowser();
    const pages = await times(35, () => browser.get(authorizePath(ID)));
    expect(tally(pages)).toEqual({ 303: 30, 429: 5 });
    expect(fetched).toHaveBeenCalledTimes(30);
  });
});

describe("a redirect", () => {
  test.for([
    ["http://127.0.0.1:1000/cb", "http://127.0.0.1:2000/cb"],
    ["http://localhost/cb", "http://localhost:2000/cb"],
    ["http://[::1]/cb", "http://[::1]:2000/cb"],
    ["editor://app/oauth/callback", "editor://app/oauth/callback"],
    ["test.app:/callback", "test.app:/callback"],
    [`${CALLBACK}?tenant=1`, `${CALLBACK}?tenant=1`],
  ])("registered as %s may be %s", async ([registered, redirect_uri]) => {
    const clientId = await newClientId({ redirect_uris: [CALLBACK, registered] });
    const { allowed, redeem } = await consent({ clientId, query: { redirect_uri } });
    expect(allowed.location.split(/[?&]code=/)[0]).toBe(redirect_uri);
    expect((await redeem()).status).toBe(200);
  });

  test("may be left out when only one is registered", async () => {
    const { redeem } = await consent({ query: { redirect_uri: undefined } });
    expect((await redeem({ redirect_uri: undefined })).status).toBe(200);
  });
});
