import { env } from "cloudflare:workers";
import { vi } from "vitest";
import { isRunnerOn } from "./runner.ts";
import type { Json } from "./types.ts";

export interface StorageCall {
  target: "d1" | "object";
  /** Of a call to D1. */
  statements?: { statement: string; params: unknown[] }[];
  writes?: boolean;
  /** Of a call to a Durable Object. */
  method?: string;
}

type Around = (call: StorageCall, proceed: () => Promise<Json>) => unknown;

const d1 = Object.getPrototypeOf(env.DB);
const namespaces = Object.getPrototypeOf(env.LIMITER);
const realBatch = d1.batch;
const realGetByName = namespaces.getByName;

/**
 * Puts `around(call, proceed)` in front of every call to D1 and to a Durable Object, including a
 * limiter's own calls to D1. The real call is made only by `proceed`.
 */
export function interceptStorage(around: Around = (_, proceed) => proceed()) {
  const calls: StorageCall[] = [];
  const intercept: Around = async (call, proceed) => {
    calls.push(call);
    return around(call, proceed);
  };
  const spies = [
    vi.spyOn(d1, "batch").mockImplementation(function (this: D1Database, batch) {
      const statements = batch as NonNullable<StorageCall["statements"]>;
      const writes = statements.some(({ statement }) => !/^\s*(select|with)/i.test(statement));
      return intercept({ target: "d1", statements, writes }, () =>
        realBatch.call(this, statements),
      );
    }),
    vi.spyOn(namespaces, "getByName").mockImplementation(function (this: unknown, name) {
      // A wake comes after the answer, and would be taken for one of the request's own calls.
      const stub =
        name === "dispatcher" && !isRunnerOn() ? { wake() {} } : realGetByName.call(this, name);
      const call = (method: string, args: unknown[]) =>
        intercept({ target: "object", method }, () => stub[method](...args));
      return new Proxy(
        {},
        {
          get:
            (_, method: string) =>
            (...args: unknown[]) =>
              call(method, args),
        },
      );
    }),
  ];
  return {
    calls,
    stop() {
      for (const spy of spies) spy.mockRestore();
    },
  };
}

/** Every commit ends with the statement that stores its answer. */
export const endsCommit = ({ statement }: { statement: string }) =>
  statement.startsWith("replace into");

/** How many writes a call commits. More than one are a group. */
export const commitsIn = ({ statements = [] }: StorageCall) => statements.filter(endsCommit).length;

export const connectionLost = () => new Error("D1_ERROR: Network connection lost.");

/** The calls that `isLost` picks fail before they take effect. */
export const loseCalls = (isLost: (call: StorageCall) => unknown) =>
  interceptStorage((call, proceed) =>
    isLost(call) ? Promise.reject(connectionLost()) : proceed(),
  );

/** Every write commits, and its caller never hears so. */
export const loseCommitReplies = () =>
  interceptStorage(async (call, proceed) => {
    const result = await proceed();
    return call.writes ? Promise.reject(connectionLost()) : result;
  });

/** The calls to storage that `action` makes. */
export async function callsDuring(action: () => unknown) {
  const { calls, stop } = interceptStorage();
  try {
    await action();
  } finally {
    stop();
  }
  return calls;
}
