import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";

/** A webhook receiver on loopback for the length of test `t`, with the settings that name it. */
export async function startReceiver(t: TestContext) {
  const events: Record<string, unknown>[] = [];
  const server = createServer(async (request, response) => {
    events.push((await json(request)) as Record<string, unknown>);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const WEBHOOK_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  return { events, settings: { WEBHOOK_URL, WEBHOOK_SECRET: "a".repeat(32) } };
}
