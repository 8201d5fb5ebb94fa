// The client as another project gets it, by the commands in docs/client.md.
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { before, test } from "node:test";
import { build } from "esbuild";
import { launchBrowser } from "./support/browser.ts";
import { codeBlocks } from "./support/code-blocks.ts";
import { copyProject } from "./support/copy-project.ts";
import { startDevServer } from "./support/dev-server.ts";
import { mustRun, ROOT } from "./support/processes.ts";

const manual = readFileSync(join(ROOT, "docs/client.md"), "utf8");
const example = (language) => codeBlocks(manual, language)[0];

const api = copyProject();
const agent = join(api, "../agent");

const NEW_OPERATION = `
import * as z from "zod";
import { defineRead } from "./core/operations/read.ts";
const getWeather = defineRead({
  ...{ id: "getWeather", scope: null, summary: "", description: "" },
  route: "GET /weather/{city}",
  input: z.object({ city: z.string() }),
  output: z.object({ degrees: z.number() }),
  values: () => ({}),
  plan: () => { throw new Error("Only its types are used"); },
});
export const operations = [getWeather,`;

before(async () => {
  cpSync(join(ROOT, "client"), join(api, "client"), { recursive: true });
  const app = join(api, "src/app.ts");
  writeFileSync(
    app,
    readFileSync(app, "utf8").replace("export const operations = [", NEW_OPERATION),
  );
  await mustRun(["sh", "-ec", example("sh")], { cwd: api });

  mkdirSync(join(agent, "node_modules"));
  symlinkSync(join(ROOT, "node_modules/zod"), join(agent, "node_modules/zod"));
  writeFileSync(join(agent, "package.json"), '{ "type": "module" }');
});

test("a browser bundle holds only the client's own files", async (t) => {
  const { metafile, outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["client/index.ts"],
    ...{ bundle: true, minify: true, format: "esm", platform: "browser" },
    ...{ metafile: true, write: false },
  });
  const foreign = Object.keys(metafile.inputs).filter((path) => !path.startsWith("client/"));
  assert.deepEqual(foreign, []);
  t.diagnostic(`${outputFiles[0].contents.length} bytes, minified`);
});

const TYPED_CALLS = `
import { createClient, createTools } from "./orders/client/index.ts";
const client = createClient({ baseUrl: "", apiKey: "", fetch });
const signal = AbortSignal.abort();

const { data } = await client.call("POST /orders", { product_id: "", quantity: 1 }, { signal });
data.total satisfies number;
data.status satisfies "pending" | "confirmed" | "shipped" | "cancelled";
(await client.call("GET /me")).meta.request_id satisfies string;
(await client.call("GET /orders")).meta.next_cursor satisfies string | null;
for await (const event of client.list("GET /events")) event.order.id satisfies string;
(await client.call("GET /weather/{city}", { city: "" })).data.degrees satisfies number;
(await (await createTools(client)).execute("getMe", "{}")).ok satisfies boolean;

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
  const options = "--noEmit --strict --skipLibCheck --module nodenext --target es2022".split(" ");
  await mustRun([join(ROOT, "node_modules/.bin/tsc"), ...options, "calls.ts"], { cwd: agent });
});

// The tests in test/client run it in a Worker.
test("it places an order from plain Node and from a browser", async (t) => {
  const bundle = readFileSync(join(agent, "orders/client/index.js"));
  const site = createServer(({ url }, response) => {
    const [type, body] = url === "/" ? ["text/html", ""] : ["text/javascript", bundle];
    response.writeHead(200, { "Content-Type": type }).end(body);
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  const origin = `http://127.0.0.1:${site.address().port}`;
  const server = await startDevServer({ vars: { CORS_ORIGINS: origin } });
  t.after(server.stop);

  const script = example("ts")
    .replace("./client/index.ts", "./orders/client/index.js")
    .replace('"http://localhost:8787", apiKey', `"${server.url}", apiKey: "${server.keys.agent}"`);
  writeFileSync(join(agent, "example.js"), script);
  const { stdout } = await mustRun([process.execPath, "example.js"], { cwd: agent });
  assert.match(stdout, /^ord_\w+ cancelled\n$/);

  const browser = await launchBrowser(t);
  const page = await browser.newPage();
  await page.goto(origin);
  const result = await page.evaluate(
    async (options) => {
      const { createClient, createTools } = await import("/client.js");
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
