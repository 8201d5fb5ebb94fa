// One way to call an operation over HTTP and over MCP, for a test that must hold on both.
import { committedDeployment, send } from "./http.ts";
import { adminKey } from "./keys.ts";
import { messageOf, sendMessage } from "./mcp.ts";
import { specOf } from "./spec.ts";

/** A member named `again("price")` goes out as a second "price", which no object can hold. */
export const again = (name) => `${name} again`;

const textOf = (body) => JSON.stringify(body).replaceAll(' again":', '":');

async function routeOf(name) {
  const { paths } = await specOf(committedDeployment);
  return Object.entries(paths)
    .flatMap(([path, item]) => Object.entries(item).map((entry) => [path, ...entry]))
    .filter(([, , { operationId }]) => operationId === name)
    .map(([path, method]) => ({ path, method: method.toUpperCase() }))[0];
}

async function callHttp({ method, path }, _name, input, { deliver, ...options }) {
  const { id, ...rest } = input;
  const route = `${method} ${path.replace("{id}", encodeURIComponent(id))}`;
  if (method === "GET") return send(`${route}?${new URLSearchParams(rest)}`, options);
  return send(route, { ...options, idempotencyKey: null, raw: deliver(textOf(rest)) });
}

async function callMcp(_route, name, input, { deliver, ...options }) {
  const { body, headers } = messageOf("2026-07-28", "tools/call", { name, arguments: input });
  const answer = await sendMessage({ ...options, headers, raw: deliver(textOf(body)) });
  if (!answer.body.result) return answer;
  const result = JSON.parse(answer.body.result.content[0].text);
  return { headers: answer.headers, body: result, data: result.data };
}

const callerOver =
  (transport) =>
  async (name, input = {}, { key, deliver = (text) => text, ...options } = {}) => {
    const route = await routeOf(name);
    const keyed =
      route.method === "GET" ? input : { idempotency_key: crypto.randomUUID(), ...input };
    return transport(route, name, keyed, { key: key ?? (await adminKey()), deliver, ...options });
  };

/**
 * For `describe.each`. `call(operationId, input, options)` gives `body`, `data` and `headers`, and
 * calls as the admin unless it is given a `key`. `deliver` turns the JSON text into the body.
 */
export const TRANSPORTS = [
  ["HTTP", callerOver(callHttp)],
  ["MCP", callerOver(callMcp)],
];
