import type { Env } from "./env.ts";
import type { LogEntry } from "./log.ts";
import type { Problem } from "./problems/problem.ts";
import type { Settings } from "./settings.ts";

/** What any work needs, whether a request, the cron or a Durable Object started it. */
export interface Runtime {
  env: Env;
  settings: Settings;
}

/** What one request carries through the pipeline, on any transport. */
export interface RequestContext extends Runtime {
  requestId: string;
  origin: string;
  /** Names the limiter of the key that was admitted. */
  secretHash?: string;
  waitUntil(work: Promise<unknown>): void;
  /** Sent with the answer, whether it is a success or a problem. */
  headers: Record<string, string>;
  log: LogEntry;
  /** What the request failed with, once it has. */
  problem?: Problem;
  /** What a failure at this moment may truthfully say of the request's write. */
  outcome: "not_applied" | "unknown";
}
