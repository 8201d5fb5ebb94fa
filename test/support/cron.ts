import { createExecutionContext, createScheduledController } from "cloudflare:test";
import { env } from "cloudflare:workers";
import worker from "../../src/index.ts";

export const runCron = (overrides = {}) =>
  worker.scheduled(createScheduledController(), { ...env, ...overrides }, createExecutionContext());
