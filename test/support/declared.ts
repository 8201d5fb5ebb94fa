// For a test that declares tables and operations of its own.
import { env } from "cloudflare:workers";
import { afterAll, beforeAll } from "vitest";
import * as z from "zod";
import { defineApi, fields } from "#core";
import { api } from "../../src/app.ts";
import type { Api } from "../../src/core/api.ts";
import type { Resource } from "../../src/core/resource.ts";
import { createWorker } from "../../src/worker.ts";
import { deployment } from "./http.ts";
import type { Fields } from "./types.ts";

/** Creates tables, given as `{ name: "columns" }`, for as long as the file's tests run. */
export function useTables(tables: Record<string, string>) {
  const run = async (statement: (name: string) => string) => {
    await env.DB.batch(Object.keys(tables).map((name) => env.DB.prepare(statement(name))));
  };
  beforeAll(() => run((name) => `create table ${name} (${tables[name]})`));
  afterAll(() => run((name) => `drop table ${name}`));
}

export const apiOf = (...resources: Resource<Api>[]) => defineApi({ ...api, resources });

/** A Worker with this resource alone. It shares the database, so any key works on it. */
export const serving = (resource: Resource<Api>, settings?: Fields) =>
  deployment(settings, createWorker(apiOf(resource)));

export const about = (summary: string) => ({ summary, description: `Call this to: ${summary}.` });

/** What a declaration needs and a test does not care about. */
export const TRIAL = {
  id: "trial",
  route: "POST /trial",
  scope: null,
  summary: "Try it",
  description: "Call this to try it.",
  input: fields({}),
  output: z.any(),
} as const;
