import { expect, test } from "vitest";
import { api } from "../../src/app.ts";
import { newSecret } from "../../src/core/access/secret.ts";
import { oauth } from "../../src/oauth/index.ts";
import { createWorker } from "../../src/worker.ts";
import { newBrowser } from "../support/browser.ts";
import { deployment, ORIGIN, send } from "../support/http.ts";
import { rpc } from "../support/mcp.ts";

const challengeOf = async (options) =>
  (await rpc("tools/list", {}, options)).headers.get("WWW-Authenticate");

test("a 401 from /mcp leads to the authorization server", async () => {
  const path = "/.well-known/oauth-protected-resource";
  const pointer = `resource_metadata="${ORIGIN}${path}/mcp"`;
  expect(await challengeOf()).toBe(`Bearer ${pointer}`);
  expect(await challengeOf({ key: newSecret() })).toBe(`Bearer error="invalid_token", ${pointer}`);

  const { body } = await send(`GET ${path}/mcp`);
  expect(body).toMatchObject({ resource: `${ORIGIN}/mcp`, authorization_servers: [ORIGIN] });
  expect(body.scopes_supported).toEqual(expect.arrayContaining(api.agentScopes));
  expect(body.scopes_supported.join()).not.toMatch(/admin|account:manage/);
  expect((await send(`GET ${path}`)).body.resource).toBe(ORIGIN);
  expect((await send("GET /.well-known/oauth-authorization-server")).body).toMatchObject({
    issuer: ORIGIN,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: ["none"],
  });
});

test("a project that drops OAuth does not point to it", async () => {
  const resources = api.resources.filter((resource) => resource !== oauth);
  const via = deployment({}, createWorker({ ...api, resources }));
  expect(await challengeOf({ via })).toBe("Bearer");
});

test.for([
  ["/.well-known/oauth-protected-resource/mcp", "GET", "*"],
  ["/.well-known/oauth-authorization-server", "GET", "*"],
  ["/oauth/register", "POST", "*"],
  ["/oauth/token", "POST", "*"],
  ["/oauth/revoke", "POST", "*"],
  ["/oauth/authorize", "GET", null],
])("%s (%s) allows the origin %s", async ([path, method, allowed]) => {
  const headers = { Origin: "https://app.test", "Access-Control-Request-Method": method };
  for (const sent of ["OPTIONS", method]) {
    const answer = await newBrowser().get(path, { method: sent, headers });
    expect(answer.headers.get("Access-Control-Allow-Origin")).toBe(allowed);
  }
});
