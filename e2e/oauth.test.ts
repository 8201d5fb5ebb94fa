import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { after, before, test } from "node:test";
import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { launchBrowser } from "./support/browser.ts";
import { openSignedIn, startCallback } from "./support/consent.ts";
import { startDevServer } from "./support/dev-server.ts";
import { mustRun, temporaryFolder } from "./support/processes.ts";

let server;
let publisher;
before(async () => {
  publisher = await startPublisher();
  server = await startDevServer({ env: { NODE_EXTRA_CA_CERTS: publisher.certificate } });
});
after(async () => {
  publisher.close();
  await server.stop();
});

/** Serves a client's metadata document over https on loopback, with a certificate made for it. */
async function startPublisher() {
  const folder = temporaryFolder();
  const [key, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  await mustRun([
    ...["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"],
    ...["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate],
  ]);
  const requested = [];
  const tls = { key: readFileSync(key), cert: readFileSync(certificate) };
  const https = createServer(tls, ({ url: path }, response) => {
    requested.push(path);
    if (path === "/moved.json") return response.writeHead(302, { Location: "/client.json" }).end();
    if (path === "/stalled.json") return response.write("{");
    const client = { client_name: "Published app", redirect_uris: ["http://127.0.0.1/callback"] };
    response.end(JSON.stringify({ client_id: url + path, ...client }));
  });
  await once(https.listen(0, "127.0.0.1"), "listening");
  const url = `https://localhost:${https.address().port}`;
  return { url, certificate, requested, close: () => https.close().closeAllConnections() };
}

/** What an application keeps for the official client. */
function newProvider(redirectUrl, clientMetadataUrl) {
  const kept = {};
  const keep = (name) => (value) => {
    kept[name] = value;
  };
  return {
    kept,
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: { client_name: "Registered app", redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    redirectToAuthorization: keep("authorizationUrl"),
  };
}

/** Connects with no token, and opens the consent page that the 401 leads to. */
async function askToConnect(t, { documentUrl, width = 1280 } = {}) {
  const authProvider = newProvider(await startCallback(t), documentUrl);
  const newTransport = () =>
    new StreamableHTTPClientTransport(new URL("/mcp", server.url), { authProvider });
  const transport = newTransport();
  const about = { name: "test", version: "1" };
  await assert.rejects(new Client(about).connect(transport), UnauthorizedError);

  const page = await (await launchBrowser(t)).newPage({ viewport: { width, height: 800 } });
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await openSignedIn(page, authProvider.kept.authorizationUrl.href, server.keys.owner);

  async function press(name) {
    await page.getByRole("button", { name }).click();
    await page.waitForURL(`${authProvider.redirectUrl}?*`);
    await transport.finishAuth(new URL(page.url()).searchParams);
    const client = new Client(about);
    await client.connect(newTransport());
    t.after(() => client.close());
    return client;
  }
  return { page, errors, press };
}

for (const [way, name, width] of [
  ["dynamic registration", "Registered app", 1280],
  ["a metadata document", "Published app", 390],
]) {
  test(`the official client goes from a 401 to an order with ${way}`, async (t) => {
    const documentUrl = way === "a metadata document" ? `${publisher.url}/client.json` : undefined;
    const { page, errors, press } = await askToConnect(t, { documentUrl, width });
    await page.getByText(name).waitFor();
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    await page.getByLabel("Budget").fill("30,00");
    const client = await press("Allow");
    assert.deepEqual(errors, []);

    const call = (tool, args) => client.callTool({ name: tool, arguments: args });
    const [mug] = (await call("listProducts", { q: "mug" })).structuredContent.data;
    const order = (quantity) =>
      call("createOrder", { product_id: mug.id, quantity, idempotency_key: crypto.randomUUID() });
    assert.equal((await order(1)).structuredContent.data.total, mug.price);
    const over = await order(Math.floor(3000 / mug.price));
    assert.equal(JSON.parse(over.content[0].text).error_code, "SPENDING_LIMIT_EXCEEDED");
  });
}

test("Deny reaches the client, even with the budget left empty", async (t) => {
  const { page, press } = await askToConnect(t);
  await page.getByLabel("Budget").clear();
  await assert.rejects(press("Deny"), { code: "access_denied" });
});

test("another site cannot frame the consent page", async (t) => {
  const { page, errors } = await askToConnect(t);
  const consentUrl = page.url();
  await page.goto(await startCallback(t));
  await page.setContent(`<iframe src="${consentUrl}"></iframe>`);
  assert.match(errors.join(), /frame-ancestors/);
  assert.equal(
    await page
      .frameLocator("iframe")
      .getByRole("button", { name: /Allow|Sign in/ })
      .count(),
    0,
  );
});

test("a metadata document that moves or stalls is given up", async () => {
  publisher.requested.length = 0;
  for (const [path, why] of [
    ["/moved.json", /status 302/],
    ["/stalled.json", /in time/],
  ]) {
    const page = await fetch(`${server.url}/oauth/authorize?client_id=${publisher.url}${path}`);
    assert.match(await page.text(), why);
  }
  assert.deepEqual(publisher.requested, ["/moved.json", "/stalled.json"]);
});
