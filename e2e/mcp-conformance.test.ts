import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchBrowser } from "./support/browser.ts";
import { openSignedIn } from "./support/consent.ts";
import { startDevServer } from "./support/dev-server.ts";
import { freePort, ROOT, start, temporaryFolder } from "./support/processes.ts";

let server;
before(async () => {
  server = await startDevServer();
});
after(() => server.stop());

/** `checks` gives every check of every scenario, once the suite has ended. */
function startSuite(...args) {
  const folder = temporaryFolder();
  const suite = start([join(ROOT, "node_modules/.bin/conformance"), ...args, "-o", folder]);
  const checksIn = (name) =>
    JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")).map((check) => ({
      ...check,
      scenario: name.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
    }));
  return { suite, checks: suite.ended.then(() => readdirSync(folder).flatMap(checksIn)) };
}

test("both authorization server scenarios pass", async (t) => {
  const port = await freePort();
  const body = JSON.stringify({ redirect_uris: [`http://127.0.0.1:${port}/callback`] });
  const client = await (
    await fetch(`${server.url}/oauth/register`, { method: "POST", body })
  ).json();
  const { suite, checks } = startSuite(
    ...["authorization", "--url", server.url, "--resource", `${server.url}/mcp`],
    ...["--client-id", client.client_id, "--port", String(port)],
  );
  const link = /http\S+\/oauth\/authorize\?\S+/;
  await suite.waitFor(link);
  const page = await (await launchBrowser(t)).newPage();
  await openSignedIn(page, suite.output.match(link)[0], server.keys.owner);
  await page.getByRole("button", { name: "Allow" }).click();

  const statuses = Object.fromEntries((await checks).map(({ id, status }) => [id, status]));
  assert.deepEqual(statuses, {
    "authorization-server-metadata": "SUCCESS",
    "authorization-server-metadata-cimd": "SUCCESS",
    "authorization-code-grant": "SUCCESS",
  });
});

/** The suite cannot send a key, so this adds one. It leaves Host and Origin as they are. */
async function startProxy(t) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${server.keys.admin}` };
    const onward = request(`${server.url}/mcp`, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

/** The suite expects prompts, resources and extensions, and tools of its own with fixed names. */
const isNotOffered = ({ scenario, errorMessage = "" }) =>
  /^(tasks|input-required-result|json-schema)-/.test(scenario) ||
  /Unknown tool|has tools and nothing else|^Not testable/.test(errorMessage);

for (const [version, ownScenarios] of [
  ["2025-11-25", ["server-initialize", "ping"]],
  ["2026-07-28", ["http-header-validation"]],
]) {
  test(`the server scenarios of ${version} fail only for what is not offered`, async (t) => {
    const url = await startProxy(t);
    const checks = await startSuite("server", "--url", url, "--requirements", version).checks;
    const failures = checks.filter(({ status }) => status === "FAILURE");
    assert.deepEqual(
      failures.filter((check) => !isNotOffered(check)),
      [],
    );
    for (const name of ["dns-rebinding-protection", "tools-list", ...ownScenarios]) {
      const statuses = checks.filter(({ scenario }) => scenario === name).map((it) => it.status);
      assert.deepEqual(
        [name, ...new Set(statuses).difference(new Set(["INFO"]))],
        [name, "SUCCESS"],
      );
    }
  });
}
