import type * as z from "zod";
import { type Grant, grantGuard } from "../access/grant.ts";
import type { RequestContext, Runtime } from "../context.ts";
import type { Problem } from "../problems/problem.ts";
import type { RatePolicy } from "../settings.ts";
import type { CompiledGuard } from "../sql/guard.ts";
import type { Read } from "../sql/reader.ts";
import type { Deprecation } from "./deprecation.ts";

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
  /** Such as "POST /bookings/{id}/cancel". */
  route: R;
  summary: string;
  /** Tells an agent when to call it. What a repeat does is added from its kind. */
  description: string;
  /** Fields that the route names come from the path, the rest from the query (GET) or body. */
  input: Input;
  /**
   * A body that works. The spec shows it, /docs offers it and the shared tests send it. People and
   * models send it as it is, so make up no value that could never be corrected.
   */
  example?: Partial<z.input<Input>>;
  /** The response's `data`. For a list, one entry of it. */
  output: Output;
  /** One example of each problem of its own. It can raise no other. */
  problems?: Problem<Code>[];
  /** Finishes "This request …" on a failure. The default is "changed nothing". */
  nothingDone?: string;
  /** One write's input in words for a person, to follow the summary. The default lists the fields. */
  describeInput?(context: Call<z.output<Input>, "key"> & { read: Read }): string | Promise<string>;
  deprecated?: Deprecation;
  /** For a write that must never have to wait, such as one that stops a key. */
  worksInMaintenance?: boolean;
}

export type Auth = "none" | "key";

/** Who may call an operation. */
export type Access<A extends Auth> = { auth?: A } & (A extends "none"
  ? {
      /** For each address. The default is the setting RATE_LIMIT, over all public operations. */
      rateLimit?: RatePolicy;
      scope?: never;
    }
  : {
      /** Of a list, any one will do. Null lets any key call it. */
      scope: string | string[] | null;
    });

/** Who is calling, and when. `now` is taken once for each run, so that it agrees with itself. */
export interface OperationContext<A extends Auth = "key"> extends Runtime {
  caller: A extends "none" ? undefined : Grant;
  now: string;
  /** Such as https://api.example. */
  origin: string;
  /** Whether the caller's key has the scope. It throws for one that no resource declares. */
  hasScope(scope: string): boolean;
}

/** An allowed call with valid input. */
export interface Call<Input = Record<string, unknown>, A extends Auth = Auth>
  extends OperationContext<A> {
  input: Input;
  /** On writes: the caller's key, the route with its ids filled in, and what the request means. */
  idempotency?: {
    key: string;
    route: string;
    fingerprint: string;
    isSameRequest(storedFingerprint: string): boolean;
  };
}

export type Handler<Input, A extends Auth, Outcome> = (
  context: Call<Input, A> & { read: Read },
) => Outcome | Promise<Outcome>;

export interface Result {
  /** JSON text. */
  data: string;
  status?: number;
  meta?: { next_cursor?: string | null; replayed?: true };
  headers?: Record<string, string>;
  /** The members of `data` that no later answer will have. */
  revealed?: string[];
}

/** Why a person should be asked before a write: it spends money, or it cannot be undone. */
export type Consequence = "spends" | "irreversible";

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
  isPublic: boolean;
  rateLimit?: RatePolicy;
  /** Any one of these will do. With none, any key may call it. */
  scopes: string[];
  status: 200 | 201;
  /** The path at which a new record can be read, less its id. */
  location?: string;
  consequence?: Consequence;
  /** Keeps it out of the MCP tools. */
  httpOnly?: boolean;
  run(call: Call<z.output<Input>>, context: RequestContext): Promise<Result>;
}

type Common = Pick<Operation, "method" | "path" | "pathFields" | "isPublic" | "scopes">;

/** Checks a declaration, and adds what follows from it for any kind of operation. */
export function declare<R extends Route, Input extends z.ZodObject, Output extends z.ZodType>(
  declaration: Declaration<R, Input, Output>,
): Declaration<R, Input, Output> & Common {
  const { id, route, input, auth, scope } = declaration as Declaration & Access<Auth>;
  const [method, path] = route.split(" ") as [Method, string];
  const pathFields = path.match(/(?<=\{)[^}]*/g) ?? [];

  if (/\/:/.test(path)) throw new Error(`${id} has :name in its route. Write {name}`);
  const missing = pathFields.find((field) => !Object.hasOwn(input.shape, field));
  if (missing) throw new Error(`${id} has {${missing}} in its route, but not in its input`);
  if ((auth === "none") === (scope !== undefined)) {
    throw new Error(`${id} needs either a scope or auth: "none"`);
  }
  const scopes = [scope ?? []].flat();
  return { ...declaration, method, path, pathFields, isPublic: auth === "none", scopes };
}

/** The guards that every batch of a call must pass. */
export const accessOf = ({ caller }: Call<unknown>): CompiledGuard[] =>
  caller ? [grantGuard(caller)] : [];

export const fillPath = (path: string, valueFor: (field: string) => string): string =>
  path.replace(/\{(\w+)\}/g, (_, field) => valueFor(field));

/** The fields that go in the query or the body. */
export const ownFieldNames = ({ input, pathFields }: Operation): string[] =>
  Object.keys(input.shape).filter((name) => !pathFields.includes(name));
