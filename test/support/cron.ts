import { createExecutionContext, createScheduledController } from "cloudflare:test";
import { env } from "cloudflare:workers";
import worker from "../../src/index.ts";
import type { Fields } from "./types.ts";

/** Runs every job once, under other settings if `overrides` names any. */
export const runCron = async (overrides: Fields = {}) =>
  worker.scheduled?.(
    createScheduledController(),
    { ...env, ...overrides },
    createExecutionContext(),
  );
