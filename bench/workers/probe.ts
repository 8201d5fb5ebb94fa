// Stands around a Worker, to count its D1 and Durable Object calls and to put a delay on each.
import { env } from "cloudflare:workers";
import { AsyncLocalStorage } from "node:async_hooks";
import worker, * as measured from "measured-worker";

export * from "measured-worker";

const { DB, LIMITER, HOP_MS } = env as unknown as {
  DB: D1Database;
  LIMITER?: DurableObjectNamespace;
  HOP_MS: number;
};

/** D1 reports no rows for a batch that fails. */
const unused = { d1Calls: 0, objectCalls: 0, rowsRead: 0, rowsWritten: 0, mostConnections: 0 };
export type Usage = typeof unused;
let usage = { ...unused };

/** The open calls of the task runner's object that is at work. An invocation has no more. */
const connections = new AsyncLocalStorage<{ open: number }>();

async function connect<Answer>(send: () => Promise<Answer>): Promise<Answer> {
  const own = connections.getStore() ?? { open: -1 };
  usage.mostConnections = Math.max(usage.mostConnections, ++own.open);
  try {
    return await send();
  } finally {
    own.open--;
  }
}

async function hop(
  kind: "d1Calls" | "objectCalls",
  send: () => Promise<unknown>,
): Promise<unknown> {
  usage[kind]++;
  if (HOP_MS > 0) await scheduler.wait(HOP_MS);
  const answer = await connect(send);
  for (const result of [answer].flat() as (Partial<D1Response> | null)[]) {
    usage.rowsRead += result?.meta?.rows_read ?? 0;
    usage.rowsWritten += result?.meta?.rows_written ?? 0;
  }
  return answer;
}

/** On the prototype, so that calls from this isolate's Durable Objects are seen too. */
function intercept(
  instance: object,
  method: string,
  around: (proceed: () => never) => unknown,
): void {
  const prototype = Object.getPrototypeOf(instance);
  const original = prototype[method];
  prototype[method] = function (...args: unknown[]) {
    return around(() => original.apply(this, args) as never);
  };
}

intercept(DB, "batch", (send) => hop("d1Calls", send));
for (const method of ["first", "run", "all", "raw"]) {
  intercept(DB.prepare(""), method, (send) => hop("d1Calls", send));
}
if (LIMITER) {
  intercept(LIMITER, "getByName", (getStub) => {
    const remote =
      (stub: object, method: string) =>
      (...args: unknown[]) =>
        hop("objectCalls", () => Reflect.apply(Reflect.get(stub, method), stub, args));
    return new Proxy(getStub(), { get: remote });
  });
}

const realFetch = fetch;
globalThis.fetch = (...request) => connect(() => realFetch(...request));

const runner = Reflect.get(measured, "TaskRunner")?.prototype;
for (const method of runner ? ["wake", "alarm", "start"] : []) {
  const original = runner[method];
  runner[method] = function (...args: unknown[]) {
    this.connections ??= { open: 0 };
    return connections.run(this.connections, () => original.apply(this, args));
  };
}

export default {
  async fetch(request, env, ctx) {
    const { pathname } = new URL(request.url);
    if (pathname === "/probe/cron") {
      await worker.scheduled({ scheduledTime: Date.now() } as ScheduledController, env, ctx);
      return Response.json({});
    }
    if (pathname !== "/probe/usage") return worker.fetch(request, env, ctx);
    const counted = usage;
    usage = { ...unused };
    return Response.json(counted);
  },
} satisfies ExportedHandler;
