// The client's types follow the server's declarations. Only types cross over, never code.
import type * as z from "zod";
import type { operations } from "../src/app.ts";
import type { Deprecation } from "../src/core/deprecation.ts";

type Operations = { [Each in (typeof operations)[number] as Each["route"]]: Each };

/** Such as "POST /orders/{id}/cancel". */
export type Route = keyof Operations;
type RouteOf<Kind> = { [R in Route]: Operations[R]["kind"] extends Kind ? R : never }[Route];
export type ListRoute = RouteOf<"list">;
export type WriteRoute = RouteOf<"write">;

/** Path, query and body fields together. */
export type Input<R extends Route> = z.input<Operations[R]["input"]>;

/** The answer's `data`. For a list, one entry of it. */
export type Data<R extends Route> = z.output<Operations[R]["output"]>;

export interface Meta {
  request_id: string;
  timestamp: string;
  replayed?: true;
  deprecation?: Deprecation;
}

export type Answer<R extends Route> = R extends ListRoute
  ? { data: Data<R>[]; meta: Meta & { next_cursor: string | null } }
  : { data: Data<R>; meta: Meta };

export interface CallOptions {
  /** Names this write. The default is a new UUID. Pass an error's key to resume its write. */
  idempotencyKey?: string;
  /** Says that nothing was ever sent under `idempotencyKey`, so no earlier call can have landed. */
  firstUse?: boolean;
  signal?: AbortSignal;
}

/** The input can be left out where none of its fields is required. */
export type Arguments<R extends Route, Options> =
  Record<never, never> extends Input<R>
    ? [input?: Input<R>, options?: Options]
    : [input: Input<R>, options?: Options];
