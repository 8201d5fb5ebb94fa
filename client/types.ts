// The client's types follow the server's declarations. Only types cross over, never code.
import type * as z from "zod";
import type { api } from "../src/app.ts";
import type { Deprecation } from "../src/core/operations/deprecation.ts";

type Resource = (typeof api.resources)[number];
type Listed<Part extends string, Each = Resource> =
  Each extends Record<Part, readonly (infer Entry)[]> ? Entry : never;
type Built<Entry> = Entry extends (outline: never) => infer Operation ? Operation : Entry;

type Operations = { [Each in Built<Listed<"operations">> as Each["route"]]: Each };

type EventOf<Declared> = Declared extends {
  type: `${infer Member}.${string}`;
  schema: infer Schema;
}
  ? { id: string; type: Declared["type"]; created_at: string } & Record<Member, z.output<Schema>>
  : never;

/** An event's `type` says which record it has. */
type Exact<Output> = Output extends { type: `${string}.${string}` }
  ? `${string}.${string}` extends Output["type"]
    ? EventOf<Listed<"events">>
    : Output
  : Output;

/** Such as "POST /orders/{id}/cancel". */
export type Route = keyof Operations;
type RouteOf<Kind> = { [R in Route]: Operations[R]["kind"] extends Kind ? R : never }[Route];
export type ListRoute = RouteOf<"list">;
export type WriteRoute = RouteOf<"write">;

/** Path, query and body fields together. */
export type Input<R extends Route> = z.input<Operations[R]["input"]>;

/** The answer's `data`. For a list, one entry of it. */
export type Data<R extends Route> = Exact<z.output<Operations[R]["output"]>>;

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
