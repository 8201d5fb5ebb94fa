import type { Grant } from "./access/grant.ts";
import { mustBeDeclared } from "./access/scopes.ts";
import type { RequestContext, WorkContext } from "./context.ts";
import type { Env } from "./env.ts";
import { sweepIdempotencyKeys } from "./idempotency/sweep.ts";
import { newId } from "./ids.ts";
import { fillPath, type Operation, type Result } from "./operations/operation.ts";
import { badSetting } from "./problems/catalogue.ts";
import type { Problem } from "./problems/problem.ts";
import type { Outline, Resource } from "./resource.ts";
import { engineSettings, settingsOrDefaults } from "./settings.ts";
import { taskHints } from "./tasks/hints.ts";
import { discardTask, getTask, listTasks, retryTask } from "./tasks/operations.ts";
import type { Task } from "./tasks/task.ts";
import { notifyRunner, wakeRunner } from "./tasks/wake.ts";

interface About {
  /** Lower case with hyphens. MCP clients show it as the server's name. */
  name: string;
  title: string;
  version: string;
  summary: string;
  /** The steps of an agent's usual task, for the spec, /llms.txt and MCP's instructions. */
  walkthrough: string[];
}

/** Stands between an identified caller and the operation. Only the sandbox has one. */
export type Interceptor = (
  call: { operation: Operation; caller: Grant | undefined; context: RequestContext },
  proceed: () => Promise<Result>,
) => Promise<Result>;

/** All that the transports and the discovery pages know of what they serve. */
export interface Api extends About, Outline {
  resources: readonly Resource<Api>[];
  operations: readonly Operation[];
  tasks: Map<string, Task>;
  intercept?: Interceptor;
}

/** Only keeps the resource's exact type, from which the client gets its own. */
export const defineResource = <const R extends Resource<Api>>(resource: R): R => resource;

/** The part that every API has. */
const engine = defineResource({
  scopes: { admin: "Do everything, for every account" },
  operations: [listTasks, getTask, retryTask, discardTask],
  jobs: { wakeRunner: (runtime) => wakeRunner(runtime), sweepIdempotencyKeys },
  settings: engineSettings,
  hints: taskHints,
});

/** Puts the resources together. A mistake between them stops the Worker from starting. */
export function defineApi<const Resources extends readonly Resource<Api>[]>(
  declaration: About & { resources: Resources },
): Api & { resources: readonly [...Resources, typeof engine] } {
  const resources = [...declaration.resources, engine] as const;
  const all: readonly Resource<Api>[] = resources;
  const outline: Outline = {
    scopes: Object.assign({}, ...all.map(({ scopes }) => scopes)),
    agentScopes: all.flatMap(({ agentScopes, scopes }) => agentScopes ?? readingScopes(scopes)),
    events: all.flatMap(eventsOf),
  };
  const operations = all
    .flatMap((resource) => resource.operations ?? [])
    .map((entry) => (typeof entry === "function" ? entry(outline) : entry));
  const tasks = all.flatMap((resource) => resource.tasks ?? []);
  const hooks = all.flatMap((resource) => resource.hooks ?? []);

  mustBeDeclared(outline.agentScopes, "agentScopes", outline.scopes);
  for (const { id, scopes } of operations) mustBeDeclared(scopes, id, outline.scopes);
  for (const { type, scopes, allAccountsScope = [] } of outline.events) {
    mustBeDeclared(scopes.concat(allAccountsScope), type, outline.scopes);
  }
  mustBeUnique([...operations, ...tasks].map(({ id }) => id));
  mustBeUnique([...operations, ...hooks].map(({ route }) => route));
  mustNameFieldsAlike(operations.map(({ path }) => path));
  mustBeUnique(outline.events.map(({ type }) => type));

  for (const part of [...all.flatMap(({ extensions = [] }) => extensions), ...tasks])
    part.install();
  for (const event of outline.events) event.install();
  const tasksById = new Map(tasks.map((task) => [task.id, task]));
  return { ...declaration, ...outline, resources, operations, tasks: tasksById };
}

const readingScopes = (scopes: Record<string, string> = {}): string[] =>
  Object.keys(scopes).filter((name) => name.endsWith(":read"));

/** Unless it says otherwise, an event is for the keys that may read its resource. */
function eventsOf({ events = [], scopes = {} }: Resource<Api>): Outline["events"] {
  const names = Object.keys(scopes);
  const usual = [readingScopes(scopes), names, ["admin"]].find(({ length }) => length > 0) ?? [];
  return events.map((event) => ({ ...event, scopes: event.scope ? [event.scope] : usual }));
}

function mustBeUnique(names: string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new Error(`${twice} is declared twice`);
}

/** To a router and to OpenAPI, /rooms/{id} and /rooms/{room_id} are one path. */
function mustNameFieldsAlike(paths: string[]): void {
  const byShape = Map.groupBy(new Set(paths), (path) => fillPath(path, () => "*"));
  const clash = byShape.values().find(({ length }) => length > 1);
  if (clash) throw new Error(`${clash.join(" and ")} are one path, so name their fields alike`);
}

export function settingsProblem({ resources }: Api, env: Env): Problem | undefined {
  const errors = resources.flatMap(({ settings }) => settings?.errorsIn(env) ?? []);
  return errors.length > 0 ? badSetting(errors) : undefined;
}

export function newWorkContext(
  api: Api,
  env: Env,
  lifetime: { waitUntil(work: Promise<unknown>): void },
): WorkContext {
  const requestId = newId("req");
  const context: WorkContext = {
    env,
    settings: settingsOrDefaults(env),
    requestId,
    log: { request_id: requestId },
    outcome: "not_applied",
    waitUntil: (work) => lifetime.waitUntil(work),
    notify: (signals) => notifyRunner(signals, api.tasks, context),
  };
  return context;
}
