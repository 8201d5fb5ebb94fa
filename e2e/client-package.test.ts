// The client as an API's customer gets it, by the code in docs/shop.md and docs/client.md.
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { before, test } from "node:test";
import { launchBrowser } from "./support/browser.ts";
import { codeBlocks } from "./support/code-blocks.ts";
import { copyProject } from "./support/copy-project.ts";
import { startDevServer } from "./support/dev-server.ts";
import { mustRun, ROOT, run, temporaryFolder } from "./support/processes.ts";

const example = (page, language) =>
  codeBlocks(readFileSync(join(ROOT, "docs", page), "utf8"), language)[0];

const api = copyProject();
const agent = temporaryFolder();
const installed = join(agent, "node_modules/edge-orders-client");
const read = (path) => readFileSync(join(installed, path), "utf8");

const NEW_RESOURCE = `
import * as z from "zod";
import { defineProblem, defineRead, defineResource, fields } from "#core";
const Place = z.object({ name: z.string(), get within() { return Place.nullable(); } });
const getWeather = defineRead({
  ...{ id: "getWeather", scope: null, summary: "Rain */ or shine", description: "" },
  route: "GET /weather/{city}",
  input: fields({ city: z.string() }),
  output: z.object({ degrees: z.number(), place: Place }),
  problems: [defineProblem({ code: "NO_STATION", status: 404, message: "", advice: "" })],
  handler: () => { throw new Error("Only its types are used"); },
});
const weather = defineResource({ operations: [getWeather] });
`;

before(async () => {
  cpSync(join(ROOT, "client"), join(api, "client"), { recursive: true });
  const app = join(api, "src/app.ts");
  writeFileSync(
    app,
    NEW_RESOURCE + readFileSync(app, "utf8").replace("resources: [", "$&weather, "),
  );
  // Local settings must not change the package.
  writeFileSync(join(api, ".dev.vars"), "ERROR_FORMAT=envelope\nSANDBOX=true\n");
  await mustRun(["sh", "-ec", example("shop.md", "sh")], { cwd: api });

  writeFileSync(join(agent, "package.json"), '{ "type": "module" }');
  await mustRun(["npm", "install", "--offline", ...globSync(join(api, "*.tgz"))], { cwd: agent });
});

test("it installs alone, and holds nothing of the server or of other scopes", () => {
  assert.deepEqual(globSync("node_modules/*", { cwd: agent }), ["node_modules/edge-orders-client"]);
  const code = globSync("**/*.{js,ts}", { cwd: installed }).map(read).join("\n");
  assert.doesNotMatch(code, /from "(?!\.)|from "[./]*src\/|import\(/);
  assert.match(code, /"POST \/orders"/);
  assert.doesNotMatch(code, /POST \/products|\/sandbox/);
});

test("an unknown scope is refused, and the last package stays", async () => {
  const { status, output } = await run(
    ["npm", "run", "client:build", "--", "--scopes", "order:read"],
    { cwd: api },
  );
  assert.equal(status, 1);
  assert.match(output, /does not exist.*orders:read/);
  assert.equal(readFileSync(join(api, "dist/client/wire.d.ts"), "utf8"), read("wire.d.ts"));
});

const TYPED_CALLS = `
import { type ApiError, createClient, createTools } from "edge-orders-client";
const client = createClient({ baseUrl: "", apiKey: "", fetch });
const signal = AbortSignal.abort();

const { data } = await client.call("POST /orders", { product_id: "", quantity: 1 }, { signal });
data.total satisfies number;
data.items[0]?.unit_price satisfies number | undefined;
(await client.call("GET /me")).meta.request_id satisfies string;
(await client.call("GET /orders")).meta.next_cursor satisfies string | null;
for await (const event of client.list("GET /events")) event.id satisfies string;
(await client.call("GET /weather/{city}", { city: "" })).data.place.within?.name satisfies string | undefined;
(await (await createTools(client)).execute("getMe", "{}")).ok satisfies boolean;
declare const error: ApiError;
error.code === "INSUFFICIENT_STOCK" || error.code === "NO_STATION" || error.code === "TIMED_OUT";

// @ts-expect-error a misspelt code
error.code === "INSUFICIENT_STOCK";
// @ts-expect-error a route of another scope
client.call("GET /accounts");
// @ts-expect-error the client makes the key
client.call("POST /orders/{id}/cancel", { id: "", idempotency_key: "" });
// @ts-expect-error no such route
client.call("DELETE /orders");
// @ts-expect-error no input, where the path needs an id
client.call("GET /orders/{id}");
// @ts-expect-error the wrong type
client.call("POST /orders", { product_id: "", quantity: "1" });
// @ts-expect-error no such field
client.call("POST /orders", { product_id: "", quantity: 1, colour: "" });
// @ts-expect-error a field, where none is taken
client.call("GET /me", { colour: "" });
// @ts-expect-error no such status
client.call("GET /orders", { status: "lost" });
// @ts-expect-error not a list
client.list("GET /me");
// @ts-expect-error no such member
data.colour;
// @ts-expect-error the new operation is checked like the rest
client.call("GET /weather/{city}", { city: 1 });
`;

test("right calls compile and wrong ones fail, for a new operation too", async () => {
  writeFileSync(join(agent, "calls.ts"), TYPED_CALLS);
  const options = "--noEmit --strict --skipLibCheck false --module nodenext --target es2022".split(
    " ",
  );
  await mustRun([join(ROOT, "node_modules/.bin/tsc"), ...options, "calls.ts"], { cwd: agent });
});

// The tests in test/client run it in a Worker.
test("it places an order from plain Node and from a browser", async (t) => {
  const site = createServer(({ url }, response) => {
    const [type, body] = url.endsWith(".js") ? ["text/javascript", read(url)] : ["text/html", ""];
    response.writeHead(200, { "Content-Type": type }).end(body);
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${site.address().port}`;
  const server = await startDevServer({ vars: { CORS_ORIGINS: origin } });
  t.after(server.stop);

  async function outputOf(page, apiKey) {
    const script = example(page, "ts")
      .replace("./client/index.ts", "edge-orders-client")
      .replace('"http://localhost:8787", apiKey', `"${server.url}", apiKey: "${apiKey}"`);
    writeFileSync(join(agent, "example.js"), script);
    return (await mustRun([process.execPath, "example.js"], { cwd: agent })).stdout;
  }
  assert.match(await outputOf("shop.md", server.keys.agent), /^ord_\w+ cancelled\n$/);
  assert.match(await outputOf("client.md", server.keys.admin), /^acct_\w+ Corner café\n/);

  const browser = await launchBrowser(t);
  const page = await browser.newPage();
  await page.goto(origin);
  const result = await page.evaluate(
    async (options) => {
      const { createClient, createTools } = await import("/index.js");
      const client = createClient(options);
      const tools = await createTools(client);
      await client.call("POST /sandbox/faults", {
        operation_id: "createOrder",
        fault: "lost_response",
      });
      const { data } = await tools.execute("listProducts", { q: "mug" });
      return tools.execute("createOrder", { product_id: data[0].id, quantity: 1 });
    },
    { baseUrl: server.url, apiKey: server.keys.agent },
  );
  assert.partialDeepStrictEqual(result, { data: { status: "pending" }, meta: { replayed: true } });
});
