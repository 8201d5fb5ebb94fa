// A client that an outside generator makes from the spec, with its default options.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startDevServer } from "./support/dev-server.ts";
import { mustRun, ROOT, temporaryFolder } from "./support/processes.ts";

const CONFIG = `export default {
  api: {
    input: "./openapi.json",
    output: { target: "./api.ts", client: "fetch", baseUrl: { getBaseUrlFromSpecification: true } },
  },
};`;

const buyerWith = (apiKey) => `
import { createOrder, listProducts } from "./api.ts";
const options = { headers: { Authorization: "Bearer ${apiKey}" } };

const products = await listProducts({ q: "mug" }, options);
if (products.status !== 200) throw new Error(products.data.detail);
const request = { product_id: products.data.data[0].id, quantity: 1, idempotency_key: "first" };

for (const body of [request, request, { ...request, quantity: 2 }]) {
  const { status, data } = await createOrder(body, options);
  console.log(status === 201 ? [data.data.id, data.meta.replayed].join() : data.error_code);
}`;

test("orval's client compiles, orders once for a key, and reads a problem", async (t) => {
  const server = await startDevServer();
  t.after(server.stop);
  const cwd = temporaryFolder();
  const files = {
    "package.json": '{ "type": "module" }',
    "openapi.json": await (await fetch(`${server.url}/openapi.json`)).text(),
    "orval.config.js": CONFIG,
    "buyer.ts": buyerWith(server.keys.agent),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);

  const tool = (name) => join(ROOT, "node_modules/.bin", name);
  await mustRun([tool("orval")], { cwd });
  const options = "--noEmit --strict --allowImportingTsExtensions --module nodenext".split(" ");
  await mustRun([tool("tsc"), ...options, "buyer.ts"], { cwd });
  const { stdout } = await mustRun([process.execPath, "buyer.ts"], { cwd });
  assert.match(stdout, /^(ord_\w+),\n\1,true\nIDEMPOTENCY_KEY_REUSED\n$/);
});
