import type { Connection } from "./attempt.ts";
import { EarlierCalls } from "./earlier-calls.ts";
import { ApiError } from "./error.ts";
import { plainInput } from "./input.ts";
import { type Fields, isFields } from "./json.ts";
import { fitsHeader, orInvalidCall, requestFor, toolListRequest } from "./request.ts";
import { type RetryPolicy, sendWithRetries, sleepOnTimer } from "./retry.ts";
import type {
  Answer,
  Arguments,
  CallOptions,
  Data,
  Deprecation,
  ListRoute,
  Meta,
  Route,
  WriteRoute,
} from "./types.ts";

export interface ClientOptions extends Partial<RetryPolicy> {
  baseUrl: string;
  /** Null to call only public operations. Never undefined, which is what an unset variable is. */
  apiKey: string | null;
  /** It must honour `init.signal` and `init.redirect`. */
  fetch?: Connection["fetch"];
  /** Called once for each deprecated route that answers. The default warns on the console. */
  onDeprecation?(notice: Deprecation & { route: string }): void;
}

/** Why a person should be asked before a write. */
export type Consequence = "spends" | "irreversible";

/** An entry of the deployment's MCP `tools/list`. */
export interface ListedTool {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties?: Fields; required?: string[] };
  annotations: { readOnlyHint: boolean };
  _meta: { route: Route; consequence?: Consequence };
}

type ReadOptions = Pick<CallOptions, "signal">;

export interface Client {
  /** Resolves to `{ data, meta }`, or rejects with an ApiError. */
  call<R extends Route>(route: R, ...rest: Arguments<R, CallOptions>): Promise<Answer<R>>;
  /** Every entry of a list. It fetches a page only when the one before is used up. */
  list<R extends ListRoute>(route: R, ...rest: Arguments<R, ReadOptions>): AsyncGenerator<Data<R>>;
  /** Equal for two inputs that the API takes for the same write. Undefined if a field is invalid. */
  fingerprint<R extends WriteRoute>(
    route: R,
    ...rest: Arguments<R, ReadOptions>
  ): Promise<string | undefined>;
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
  const earlierCalls = new EarlierCalls();

  async function send(
    route: string,
    input: unknown,
    key?: string,
    signal?: AbortSignal,
  ): Promise<AnyAnswer> {
    const request = orInvalidCall(() => requestFor(route, input, key), key);
    return sendWithRetries(connection, policy, { ...request, read: answerIn }, signal);
  }

  async function call(
    route: string,
    input?: Fields,
    { idempotencyKey, firstUse = idempotencyKey == null, signal }: CallOptions = {},
  ): Promise<AnyAnswer> {
    const key = route.startsWith("GET ") ? undefined : (idempotencyKey ?? crypto.randomUUID());
    const answer = await send(route, input, key, signal).catch((error: unknown) => {
      throw error instanceof ApiError ? earlierCalls.failed(error, firstUse) : error;
    });
    earlierCalls.succeeded(key);
    if (answer.meta.deprecation && !reported.has(route)) {
      reported.add(route);
      onDeprecation({ route, ...answer.meta.deprecation });
    }
    return answer;
  }

  async function* list(route: string, input?: Fields, reading?: ReadOptions): AsyncGenerator {
    const query = orInvalidCall(() => plainInput(input));
    do {
      const { data, meta } = await call(route, query, reading);
      yield* data as unknown[];
      query.cursor = meta.next_cursor;
    } while (query.cursor);
  }

  /** The API refuses a write that has no key, so this changes nothing. The refusal has the answer. */
  async function fingerprint(
    route: string,
    input?: Fields,
    { signal }: ReadOptions = {},
  ): Promise<string | undefined> {
    const { idempotency_key: _, ...fields } = orInvalidCall(() => plainInput(input));
    try {
      await send(route, fields, undefined, signal);
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== "IDEMPOTENCY_KEY_MISSING") throw error;
      const { fingerprint, errors } = error.problem;
      if (typeof fingerprint === "string") return fingerprint;
      if (errors.length > 1) return undefined;
      throw error;
    }
    throw new TypeError(`${route} is not a write.`);
  }

  const listTools: Client["listTools"] = ({ signal } = {}) =>
    sendWithRetries(connection, policy, { ...toolListRequest, read: toolsIn }, signal);

  return { call, list, fingerprint, listTools } as Client;
}

/** Checked now, or a mistake here would look like a lost connection on every call. */
function connectionOf({ baseUrl, apiKey, fetch = globalThis.fetch }: ClientOptions): Connection {
  if (!/^https?:\/\/[^?#@]+$/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new TypeError("baseUrl must be an http or https URL, such as http://localhost:8787.");
  }
  if (apiKey !== null && (typeof apiKey !== "string" || !fitsHeader(apiKey.trim()))) {
    throw new TypeError("apiKey must be an API key: one line of ASCII text. For none, pass null.");
  }
  return { baseUrl: new URL(baseUrl).href.replace(/\/+$/, ""), apiKey: apiKey?.trim(), fetch };
}

const answerIn = (body: Fields): AnyAnswer | undefined =>
  "data" in body && isFields(body.meta) ? (body as unknown as AnyAnswer) : undefined;

const toolsIn = ({ result }: Fields): ListedTool[] | undefined =>
  isFields(result) && Array.isArray(result.tools) ? result.tools : undefined;

function warnOfDeprecation({ route, sunset, successor }: Deprecation & { route: string }): void {
  console.warn(`${route} is deprecated, and stops on ${sunset}. Use ${successor}.`);
}
