import type * as z from "zod";
import type { Grant } from "../access/grant.ts";
import type { RequestContext } from "../context.ts";
import type { Deprecation } from "../deprecation.ts";
import type { Problem } from "../problems/problem.ts";
import type { Settings } from "../settings.ts";

export type Method = "GET" | "POST" | "PATCH" | "PUT" | "DELETE";
export type Route = `${Method} /${string}`;

/** What every operation declares. Its route, spec entry, tool and client types follow from it. */
export interface Declaration<
  R extends Route = Route,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Code extends string = string,
> {
  id: string;
  /** Such as "POST /orders/{id}/cancel". */
  route: R;
  /** Null lets any key call it. */
  scope: string | null;
  summary: string;
  /** Tells an agent when to call it. What a repeat does is added from its kind. */
  description: string;
  /** Fields that the route names come from the path, the rest from the query (GET) or body. */
  input: Input;
  /** A body that works. The spec shows it, and the shared tests send it. */
  example?: Partial<z.input<Input>>;
  /** The answer's `data`. For a list, one entry of it. */
  output: Output;
  /** One example of each problem of its own. It can raise no other. */
  problems?: Problem<Code>[];
  /** Finishes "This request …" on a failure. The default is "changed nothing". */
  nothingDone?: string;
  deprecated?: Deprecation;
  /** For a write that must never have to wait, such as one that stops a key. */
  worksInMaintenance?: boolean;
}

/** Who is calling, and when. `now` is taken once, so that a request agrees with itself. */
export interface Circumstances {
  caller: Grant;
  now: string;
  settings: Settings;
}

/** An admitted call with valid input. */
export interface Call<Input = Record<string, unknown>> extends Circumstances {
  input: Input;
  /** On writes: the caller's key, the route with its ids filled in, and what the request means. */
  idempotency?: {
    key: string;
    route: string;
    fingerprint: string;
    isSameRequest(storedFingerprint: string): boolean;
  };
}

export interface Result {
  /** JSON text. */
  data: string;
  status?: number;
  meta?: { next_cursor?: string | null; replayed?: true };
  headers?: Record<string, string>;
}

type Kind = "read" | "list" | "write";

export interface Operation<
  R extends Route = Route,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  K extends Kind = Kind,
> extends Declaration<R, Input, Output> {
  kind: K;
  method: Method;
  path: string;
  pathFields: string[];
  status: 200 | 201;
  /** The path at which a new record can be read, less its id. */
  location?: string;
  /** Keeps it out of the MCP tools. */
  httpOnly?: boolean;
  run(call: Call<z.output<Input>>, context: RequestContext): Promise<Result>;
}

export function parseRoute(route: Route): Pick<Operation, "method" | "path" | "pathFields"> {
  const [method, path] = route.split(" ") as [Method, string];
  return { method, path, pathFields: path.match(/(?<=\{)\w+/g) ?? [] };
}

export const fillPath = (path: string, valueFor: (field: string) => string): string =>
  path.replace(/\{(\w+)\}/g, (_, field) => valueFor(field));

/** The fields that go in the query or the body. */
export const ownFieldNames = ({ input, pathFields }: Operation): string[] =>
  Object.keys(input.shape).filter((name) => !pathFields.includes(name));
