import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { newBuyerKey } from "./support/buyer.ts";
import { startDevServer } from "./support/dev-server.ts";

let server;
before(async () => {
  server = await startDevServer();
});
after(() => server.stop());

const NEGOTIATION = { "2025-11-25": "legacy", "2026-07-28": { pin: "2026-07-28" } };

async function connect(version, key) {
  const versionNegotiation = { mode: NEGOTIATION[version] };
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation });
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }),
  );
  return client;
}

for (const version of Object.keys(NEGOTIATION)) {
  test(`the official client shops on protocol ${version}`, async (t) => {
    const key = await newBuyerKey(server, { limit: 5, window_seconds: 3600 });
    const client = await connect(version, key);
    t.after(() => client.close());
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.match(client.getInstructions(), /idempotency key/);

    const succeed = async (name, args) =>
      (await client.callTool({ name, arguments: args })).structuredContent;
    async function fail(name, args) {
      const result = await client.callTool({ name, arguments: args });
      assert.deepEqual([result.isError, result.structuredContent], [true, undefined]);
      return JSON.parse(result.content[0].text);
    }

    const names = (await client.listTools()).tools.map(({ name }) => name);
    assert.ok(names.includes("createOrder") && !names.includes("createProduct"));

    const [mug] = (await succeed("listProducts", { q: "MUG enamel" })).data;
    const wanted = { product_id: mug.id, quantity: 2, idempotency_key: "first" };
    const order = await succeed("createOrder", wanted);
    assert.equal(order.data.total, 2 * mug.price);

    const replay = await succeed("createOrder", wanted);
    assert.deepEqual([replay.data, replay.meta.replayed], [order.data, true]);

    const [lamp] = (await succeed("listProducts", { sku: "DEMO-LAMP" })).data;
    const short = await fail("createOrder", {
      product_id: lamp.id,
      quantity: 10,
      idempotency_key: "second",
    });
    assert.deepEqual(
      [short.error_code, short.errors[0].example],
      ["INSUFFICIENT_STOCK", lamp.stock],
    );

    const limited = await fail("getMe", {});
    assert.equal(limited.error_code, "RATE_LIMIT_EXCEEDED");
    assert.ok(limited.retry_after_seconds > 600);
  });

  test(`the official client cannot connect with a bad key on protocol ${version}`, async () => {
    await assert.rejects(connect(version, "eo_wrong"), /401|UNAUTHENTICATED|Unauthorized/i);
  });
}
