import type { Deprecation } from "../src/core/deprecation.ts";
import type { Connection } from "./attempt.ts";
import { type Fields, isFields } from "./json.ts";
import { fitsHeader, requestFor, toolListRequest } from "./request.ts";
import { type RetryPolicy, sendWithRetries, sleepOnTimer } from "./retry.ts";
import type { Answer, Arguments, CallOptions, Data, ListRoute, Meta, Route } from "./types.ts";

export interface ClientOptions extends Partial<RetryPolicy> {
  baseUrl: string;
  apiKey: string;
  /** It must honour `init.signal` and `init.redirect`. */
  fetch?: Connection["fetch"];
  /** Called once for each deprecated route that answers. The default warns on the console. */
  onDeprecation?(notice: Deprecation & { route: string }): void;
}

/** An entry of the deployment's MCP `tools/list`. */
export interface ListedTool {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties?: Fields; required?: string[] };
  annotations: { readOnlyHint: boolean };
  _meta: { route: Route };
}

type ReadOptions = Pick<CallOptions, "signal">;

export interface Client {
  /** Resolves to `{ data, meta }`, or rejects with an ApiError. */
  call<R extends Route>(route: R, ...rest: Arguments<R, CallOptions>): Promise<Answer<R>>;
  /** Every entry of a list. It fetches a page only when the one before is used up. */
  list<R extends ListRoute>(route: R, ...rest: Arguments<R, ReadOptions>): AsyncGenerator<Data<R>>;
  /** The operations that this API key may call. */
  listTools(options?: ReadOptions): Promise<ListedTool[]>;
}

type AnyAnswer = { data: unknown; meta: Meta & { next_cursor?: string | null } };

export function createClient(options: ClientOptions): Client {
  const { maxTries = 5, tryTimeoutMs = 30_000, callTimeoutMs = 120_000 } = options;
  const { sleep = sleepOnTimer, onDeprecation = warnOfDeprecation } = options;
  const policy = { maxTries, tryTimeoutMs, callTimeoutMs, sleep };
  const connection = connectionOf(options);
  const reported = new Set<string>();

  async function call(
    route: string,
    input: Fields = {},
    { idempotencyKey, signal }: CallOptions = {},
  ): Promise<AnyAnswer> {
    const request = { ...requestFor(route, input, idempotencyKey), read: answerIn };
    const answer = await sendWithRetries(connection, policy, request, signal);
    if (answer.meta.deprecation && !reported.has(route)) {
      reported.add(route);
      onDeprecation({ route, ...answer.meta.deprecation });
    }
    return answer;
  }

  async function* list(route: string, input: Fields = {}, reading?: ReadOptions): AsyncGenerator {
    let { cursor } = input;
    do {
      const { data, meta } = await call(route, { ...input, cursor }, reading);
      yield* data as unknown[];
      cursor = meta.next_cursor;
    } while (cursor);
  }

  const listTools: Client["listTools"] = ({ signal } = {}) =>
    sendWithRetries(connection, policy, { ...toolListRequest, read: toolsIn }, signal);

  return { call, list, listTools } as Client;
}

/** Checked now, or a mistake here would look like a lost connection on every call. */
function connectionOf({ baseUrl, apiKey, fetch = globalThis.fetch }: ClientOptions): Connection {
  if (!/^https?:\/\/[^?#@]+$/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new TypeError("baseUrl must be an http or https URL, such as http://localhost:8787.");
  }
  if (typeof apiKey !== "string" || !fitsHeader(apiKey.trim())) {
    throw new TypeError("apiKey must be an API key: one line of ASCII text.");
  }
  return { baseUrl: new URL(baseUrl).href.replace(/\/+$/, ""), apiKey: apiKey.trim(), fetch };
}

const answerIn = (body: Fields): AnyAnswer | undefined =>
  "data" in body && isFields(body.meta) ? (body as unknown as AnyAnswer) : undefined;

const toolsIn = ({ result }: Fields): ListedTool[] | undefined =>
  isFields(result) && Array.isArray(result.tools) ? result.tools : undefined;

function warnOfDeprecation({ route, sunset, successor }: Deprecation & { route: string }): void {
  console.warn(`${route} is deprecated, and stops on ${sunset}. Use ${successor}.`);
}
