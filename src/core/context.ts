import type { Env } from "./env.ts";
import type { LogEntry } from "./log.ts";
import type { Problem } from "./problems/problem.ts";
import { engineSettings, type Settings } from "./settings.ts";

/** What any call to storage needs. */
export interface Runtime {
  env: Env;
  settings: Settings;
}

export const runtimeOf = (env: Env): Runtime => ({ env, settings: engineSettings.of(env) });

/** What a commit can leave behind for the task runner. */
export type Signal = "task" | "event";

/** What any work that commits needs, whether a request, a task or the cron started it. */
export interface WorkContext extends Runtime {
  requestId: string;
  log: LogEntry;
  /** What a failure at this moment may truthfully say of the write. */
  outcome: "not_applied" | "unknown";
  waitUntil(work: Promise<unknown>): void;
  notify(signals: Signal[]): void;
}

/** What one request carries through the pipeline, on any transport. */
export interface RequestContext extends WorkContext {
  origin: string;
  authorization: string | undefined;
  /** The caller's IPv4 address, or its IPv6 network. */
  address: string;
  declaredScopes: Record<string, string>;
  /** Sent with the response, whether it is a success or a problem. */
  headers: Record<string, string>;
  /** What the request failed with, once it has. */
  problem?: Problem;
}
