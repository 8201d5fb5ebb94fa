import { env } from "cloudflare:workers";
import { vi } from "vitest";

const d1 = Object.getPrototypeOf(env.DB);
const namespaces = Object.getPrototypeOf(env.LIMITER);
const realBatch = d1.batch;
const realGetByName = namespaces.getByName;

/**
 * Puts `around(call, proceed)` in front of every call to D1 and to a Durable Object, including a
 * limiter's own calls to D1. A call is `{ target: "d1", statements, writes }`, or
 * `{ target: "object", method }`. The real call is made only by `proceed`.
 */
export function interceptStorage(around = (_, proceed) => proceed(), { withTasks = false } = {}) {
  const calls = [];
  const intercept = async (call, proceed) => {
    calls.push(call);
    return around(call, proceed);
  };
  const spies = [
    vi.spyOn(d1, "batch").mockImplementation(function (statements) {
      const writes = statements.some(({ statement }) => !/^\s*(select|with)/i.test(statement));
      return intercept({ target: "d1", statements, writes }, () =>
        realBatch.call(this, statements),
      );
    }),
    vi.spyOn(namespaces, "getByName").mockImplementation(function (name) {
      // A lost wake is made up for, and the runner's calls would be taken for the request's own.
      const stub =
        name === "dispatcher" && !withTasks ? { wake() {} } : realGetByName.call(this, name);
      const call = (method, args) =>
        intercept({ target: "object", method }, () => stub[method](...args));
      return new Proxy(
        {},
        {
          get:
            (_, method) =>
            (...args) =>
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

export const connectionLost = () => new Error("D1_ERROR: Network connection lost.");

/** The calls that `isLost` picks fail before they take effect. */
export const loseCalls = (isLost) =>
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
export async function callsDuring(action) {
  const { calls, stop } = interceptStorage();
  try {
    await action();
  } finally {
    stop();
  }
  return calls;
}
