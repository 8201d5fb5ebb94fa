import type { Hono } from "hono";
import type * as z from "zod";
import type { RequestContext } from "./context.ts";
import type { Env } from "./env.ts";
import type { EventType } from "./events/event.ts";
import type { Extension } from "./extension.ts";
import type { ConsoleHints } from "./hints.ts";
import type { Hook } from "./hook.ts";
import type { Job } from "./jobs.ts";
import type { Operation } from "./operations/operation.ts";
import type { SettingsGroup } from "./settings.ts";
import type { Task } from "./tasks/task.ts";

export interface HttpEnv {
  Bindings: Env;
  Variables: { context: RequestContext };
}

/** What all of the resources declare together. */
export interface Outline {
  /** Each with what it allows, in words for a person. */
  scopes: Record<string, string>;
  /** The scopes of an ordinary customer's agent. */
  agentScopes: string[];
  events: readonly (EventType & { scopes: string[] })[];
}

/** An operation whose schemas depend on the other resources is a function of the outline. */
export type OperationEntry = Operation | ((outline: Outline) => Operation);

/** A request that the API posts to its operator, as the spec describes it. */
export interface Webhook {
  id: string;
  summary: string;
  description: string;
  /** Each with what it holds. */
  headers: Record<string, string>;
  body: z.ZodType;
}

export interface Resource<Api = unknown> {
  scopes?: Record<string, string>;
  /** Those that an ordinary customer's agent needs. The default is the ones that end in ":read". */
  agentScopes?: readonly string[];
  operations?: readonly OperationEntry[];
  events?: readonly EventType[];
  tasks?: readonly Task[];
  hooks?: readonly Hook[];
  webhooks?(outline: Outline): Webhook[];
  /** Run by the cron. */
  jobs?: Record<string, Job>;
  /** While one is not valid, every request says so. */
  settings?: SettingsGroup;
  /** What it adds to other resources' extension points. */
  extensions?: readonly Extension[];
  /** A sentence for the instructions that every agent reads. */
  instructions?(env: Env): string | undefined;
  /** The ISO 4217 code of amounts that name none. One resource says it for all. */
  currency?(env: Env): string;
  /** For the screens of /console. */
  hints?: ConsoleHints;
  /** Plain Hono routes and middleware. They come before the operations, and are not in the spec. */
  routes?(app: Hono<HttpEnv>, api: Api): void;
}
