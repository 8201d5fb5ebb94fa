// One request to the console: who asks, how they read numbers, and their way to the API.
import { type Api, type Grant, holdsScope, type Problem } from "#core";
import { admitKey } from "../../core/access/authenticate.ts";
import type { RequestContext } from "../../core/context.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { identify, perform } from "../../core/pipeline.ts";
import { serviceUnavailable } from "../../core/problems/catalogue.ts";
import type { PageContext } from "../../pages/context.ts";
import { localeOf } from "../../pages/money.ts";
import type { Session } from "../../sign-in/session.ts";
import type { SiteMap } from "./site-map.ts";

export type Data = Record<string, unknown>;

export interface ConsoleRequest {
  c: PageContext;
  api: Api;
  site: SiteMap;
  caller: Grant;
  keyName: string;
  locale: string;
  currency: string;
  /** Fails if the key is over its rate limit. */
  admitted: Promise<Grant>;
  /** What `look` has read for this page. */
  looks: Map<string, Promise<Reply<unknown>>>;
}

export interface Reply<Result = Data> {
  status: number;
  data?: Result;
  problem?: Problem;
  /** A write failed, and may have been applied all the same. */
  isUnknown?: boolean;
  nextCursor?: string;
  replayed?: boolean;
  revealed?: string[];
}

/** A page counts as one request against the key's rate limit, however much it shows. */
export function startRequest(
  c: PageContext,
  api: Api,
  site: SiteMap,
  { grant, keyName, secretHash }: Session,
): ConsoleRequest {
  const admitted = admitKey(secretHash, c.var.context).then(() => grant);
  // Each call reports it.
  admitted.catch(() => {});
  return {
    c,
    api,
    site,
    caller: grant,
    keyName,
    locale: localeOf(c),
    currency: api.resources.find(({ currency }) => currency)?.currency?.(c.env) ?? "USD",
    admitted,
    looks: new Map(),
  };
}

export const may = ({ caller }: ConsoleRequest, { operation }: { operation: Operation }): boolean =>
  holdsScope(caller, operation.scopes);

/** The fields of an operation's path, from the ids in a page's. */
export const pathInput = ({ pathFields }: Operation, ids: string[]): Data =>
  Object.fromEntries(pathFields.slice(0, ids.length).map((field, at) => [field, ids[at]]));

/** Calls the operation that the page is about, which its log line then names. */
export async function call<Result = Data>(
  { api, c, admitted }: ConsoleRequest,
  operation: Operation,
  fields: Data,
  context: RequestContext = c.var.context,
): Promise<Reply<Result>> {
  const caller = operation.isPublic ? admitted.then(() => identify(operation, context)) : admitted;
  const incoming = { operation, caller, pathFields: fields, read: () => ({ fields }) };
  const { status, body, revealed } = await perform(api, incoming, context);
  if (status >= 400) {
    return { status, problem: context.problem, isUnknown: context.outcome === "unknown" };
  }
  const { data, meta } = JSON.parse(body);
  return { status, data, revealed, replayed: meta.replayed, nextCursor: meta.next_cursor };
}

/** Each is a query, and a Worker on the free plan may make 50. */
const MAX_LOOKS = 40;

/** Reads something else that the page shows, once. Only a fault of the server's reaches the log. */
export async function look<Result = Data>(
  request: ConsoleRequest,
  operation: Operation,
  fields: Data,
): Promise<Reply<Result>> {
  const { looks, c } = request;
  const name = JSON.stringify([operation.id, fields]);
  if (!looks.has(name) && looks.size >= MAX_LOOKS)
    return { status: 503, problem: serviceUnavailable };

  const { context } = c.var;
  const aside = { ...context, log: { ...context.log }, headers: {} };
  const reply = await looks.getOrInsertComputed(name, () =>
    call(request, operation, fields, aside),
  );
  context.log.cause ??= aside.log.cause;
  return reply as Reply<Result>;
}
