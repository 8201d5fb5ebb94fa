import type { Wire } from "./wire.ts";

type Routes = Wire["routes"];
export type Deprecation = Wire["deprecation"];

/** Such as "POST /keys/{id}/revoke". */
export type Route = keyof Routes;
type RouteOf<Kind> = { [R in Route]: Routes[R]["kind"] extends Kind ? R : never }[Route];
export type ListRoute = RouteOf<"list">;
export type WriteRoute = RouteOf<"write">;

/** Path, query and body fields together. */
export type Input<R extends Route> = Routes[R]["input"];

/** The answer's `data`. For a list, one entry of it. */
export type Data<R extends Route> = Routes[R]["data"];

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
