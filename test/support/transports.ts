// One way to call an operation over HTTP and over MCP, for a test that must hold on both.
import { send, underTest } from "./http.ts";
import { adminKey } from "./keys.ts";
import { messageOf, sendMessage } from "./mcp.ts";
import { specOf } from "./spec.ts";
import type { Answer, Fields, Json, SendOptions } from "./types.ts";

/** Turns the JSON text into the body. */
type Deliver = (text: string) => BodyInit;
type Transport = (
  route: { method: string; path: string },
  name: string,
  input: Fields,
  options: SendOptions & { deliver: Deliver },
) => Promise<Pick<Answer, "headers" | "body" | "data">>;

/** A member named `again("price")` goes out as a second "price", which no object can hold. */
export const again = (name: string) => `${name} again`;

const textOf = (body: unknown) => JSON.stringify(body).replaceAll(' again":', '":');

async function routeOf(name: string): Promise<Json> {
  const { paths } = await specOf(underTest.via);
  return Object.entries<Fields>(paths)
    .flatMap(([path, item]) => Object.entries(item).map((entry) => [path, ...entry] as const))
    .filter(([, , { operationId }]) => operationId === name)
    .map(([path, method]) => ({ path, method: method.toUpperCase() }))[0];
}

const callHttp: Transport = async ({ method, path }, _name, input, { deliver, ...options }) => {
  const { id, ...rest } = input;
  const route = `${method} ${path.replace("{id}", encodeURIComponent(id))}`;
  if (method === "GET") return send(`${route}?${new URLSearchParams(rest)}`, options);
  return send(route, { ...options, idempotencyKey: null, raw: deliver(textOf(rest)) });
};

const callMcp: Transport = async (_route, name, input, { deliver, ...options }) => {
  const { body, headers } = messageOf("2026-07-28", "tools/call", { name, arguments: input });
  const answer = await sendMessage({ ...options, headers, raw: deliver(textOf(body)) });
  if (!answer.body.result) return answer;
  const result = JSON.parse(answer.body.result.content[0].text);
  return { headers: answer.headers, body: result, data: result.data };
};

const callerOver =
  (transport: Transport) =>
  async (
    name: string,
    input: Fields = {},
    { key, deliver = (text) => text, ...options }: SendOptions & { deliver?: Deliver } = {},
  ) => {
    const route = await routeOf(name);
    const keyed =
      route.method === "GET" ? input : { idempotency_key: crypto.randomUUID(), ...input };
    return transport(route, name, keyed, { key: key ?? (await adminKey()), deliver, ...options });
  };

/**
 * For `describe.each`. `call(operationId, input, options)` gives `body`, `data` and `headers`, and
 * calls as the admin unless it is given a `key`.
 */
export const TRANSPORTS = [
  ["HTTP", callerOver(callHttp)],
  ["MCP", callerOver(callMcp)],
] as const;
