// A working call of any operation, made from its declaration, so that a new operation is covered
// by the shared suites without a new test.

import { api } from "../../src/app.ts";
import { fillPath, type Operation } from "../../src/core/operations/operation.ts";
import type { Resource } from "../../src/core/resource.ts";
import { must } from "./http.ts";
import { type KeyFields, newKey } from "./keys.ts";
import { PREPARATIONS } from "./preparations.ts";
import { SERVED } from "./served.ts";
import type { Caller, Fields, Json, Preparations } from "./types.ts";

const operations = SERVED.map(({ operation }) => operation);

const ofResources = Object.values(
  import.meta.glob<{ PREPARATIONS?: Preparations; ACROSS_ACCOUNTS?: string[] }>(
    "../resources/*/preparations.ts",
    { eager: true },
  ),
);

const preparations: Preparations = Object.assign(
  {},
  ...ofResources.map((module) => module.PREPARATIONS),
  PREPARATIONS,
);

/** The resources' scopes that are meant to reach records which another account made. */
export const sharedScopes = ofResources.flatMap((module) => module.ACROSS_ACCOUNTS ?? []);

/** A new key, in a new account, that holds every scope. */
export const newAdmin = (fields?: KeyFields) => newKey({ scopes: ["admin"], ...fields });

/** The operation that creates a collection's records: "keys" gives createApiKey. */
function creatorOf(collection: string): Operation {
  const creator = operations.find(
    ({ status, path }) => status === 201 && path.endsWith(`/${collection}`),
  );
  if (!creator)
    throw new Error(`Nothing creates ${collection}: add a preparation that returns the id`);
  return creator;
}

async function perform(operation: Operation, caller: Caller): Promise<Json> {
  const { route, body } = await validCall(operation, caller);
  return must(route, { key: caller.key, via: caller.via, body });
}

const create = (collection: string, caller: Caller) => perform(creatorOf(collection), caller);

async function recordEvents(caller: Caller): Promise<undefined> {
  const resources: readonly Resource<never>[] = api.resources;
  for (const entry of resources.flatMap((each) => (each.events && each.operations) ?? [])) {
    const operation = typeof entry === "function" ? entry(api) : entry;
    if (operation.status === 201) await perform(operation, caller);
  }
}

/**
 * An operation's `example`, made to work: `{id}` and each `thing_id` name a record that `caller`
 * has just created. Gives the `route` and `body` for HTTP, and the flat `input` for a tool.
 */
export async function validCall(operation: Operation, caller: Caller) {
  const prepared = await preparations[operation.id]?.({
    caller,
    create: (collection) => create(collection, caller),
    recordEvents: () => recordEvents(caller),
  });
  const input: Fields = { ...operation.example, ...(prepared as Fields) };
  for (const field of operation.pathFields) {
    const collection = operation.path.split(`/{${field}}`)[0]?.split("/").at(-1) ?? "";
    input[field] ??= (await create(collection, caller)).id;
  }
  for (const [field, example] of Object.entries(operation.example ?? {})) {
    if (field.endsWith("_id") && input[field] === example) {
      input[field] = (await create(field.replace(/_id$/, "s"), caller)).id;
    }
  }
  return { input, ...overHttp(operation, input) };
}

/** Spreads flat input over the path, and the query or the body. */
export function overHttp(operation: Operation, input: Fields): { route: string; body?: Fields } {
  const route = fillPath(operation.route, (field) => encodeURIComponent(input[field]));
  const rest = Object.entries(input).filter(([field]) => !operation.pathFields.includes(field));
  if (operation.method !== "GET") return { route, body: Object.fromEntries(rest) };
  return { route: rest.length > 0 ? `${route}?${new URLSearchParams(rest)}` : route };
}
