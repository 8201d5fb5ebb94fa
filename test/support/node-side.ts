// What tests need but workerd cannot do: listen on a port, and run Node's OpenAPI linter.
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json, text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

const BEHAVIOURS = {
  ok: (response) => response.writeHead(204).end(),
  error: (response) => response.writeHead(500).end(),
  busy: (response) => response.writeHead(429, { "Retry-After": "120" }).end(),
  busyUntil: (response) =>
    response.writeHead(503, { "Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT" }).end(),
  redirect: (response) => response.writeHead(307, { Location: "/elsewhere" }).end(),
  slow: (response) => setTimeout(100).then(() => response.writeHead(200).end()),
  silent: () => {},
};

/** One for each of Vitest's workers, whose test files run side by side. */
const receivers = new Map();

function newReceiver(script) {
  const received = [];
  const server = createServer(async (request, response) => {
    const behaviour = script.shift() ?? "ok";
    received.push({
      behaviour,
      path: request.url,
      headers: request.headers,
      body: await text(request),
    });
    BEHAVIOURS[behaviour](response);
  });
  return { server, received };
}

const listen = (server, port = 0) => once(server.listen(port, "127.0.0.1"), "listening");

function close(server) {
  server.close();
  server.closeAllConnections();
}

const COMMANDS = {
  /** The receiver answers its next requests as `behaviours` says, and then with 204. */
  async startReceiver({ behaviours = [], port }, worker) {
    if (receivers.has(worker)) close(receivers.get(worker).server);
    const receiver = newReceiver(behaviours);
    receivers.set(worker, receiver);
    await listen(receiver.server, port);
    return receiver.server.address().port;
  },
  stopReceiver: (_, worker) => close(receivers.get(worker).server),
  received: (_, worker) => receivers.get(worker).received,

  async lintOpenApi(document) {
    // Not import(), which would put the whole linter through Vite.
    const { createConfig, lintFromString } = createRequire(import.meta.url)(
      "@redocly/openapi-core",
    );
    // Which licence covers an API is for its owner to say, and /health has no 4xx.
    const off = ["info-license", "info-license-strict", "operation-4xx-response"];
    const rules = Object.fromEntries(off.map((rule) => [rule, "off"]));
    const config = await createConfig({ extends: ["recommended-strict"], rules });
    const problems = await lintFromString({ source: JSON.stringify(document), config });
    return problems.map(
      ({ ruleId, location, message }) => `${ruleId} ${location[0].pointer} ${message}`,
    );
  },
};

export default async function setup(project) {
  const control = createServer(async (request, response) => {
    const result = await COMMANDS[request.url.slice(1)](
      await json(request),
      request.headers.worker,
    );
    response.end(JSON.stringify(result ?? null));
  });
  await listen(control);
  project.provide("nodeSideUrl", `http://127.0.0.1:${control.address().port}`);
  return () => [control, ...receivers.values().map(({ server }) => server)].forEach(close);
}
