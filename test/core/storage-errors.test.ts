import { describe, expect, it } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { interceptStorage } from "../support/faults.ts";
import { logsOf } from "../support/logs.ts";
import { TRANSPORTS } from "../support/transports.ts";

const QUOTA = "Your account has exceeded D1's free tier daily row write limit.";

describe.each(TRANSPORTS)("over %s", (_, call) => {
  /** Sends a request while D1 fails the calls that `fails` picks. */
  async function during(message, name, input, fails = ({ writes }) => writes) {
    const { key } = await newAdmin();
    const { calls, stop } = interceptStorage((storageCall, proceed) =>
      fails(storageCall) ? Promise.reject(new Error(`D1_ERROR: ${message}`)) : proceed(),
    );
    const answer = await call(name, input, { key });
    stop();
    return { ...answer, tries: calls.filter(fails).length };
  }
  const writeDuring = (message) => during(message, "createAccount", { name: "A" });

  it.each([
    QUOTA,
    "Exceeded maximum DB size.",
    "Your account has exceeded D1's maximum account storage limit",
    "database or disk is full: SQLITE_FULL",
  ])("%j needs a person", async (message) => {
    const { body, headers, tries } = await writeDuring(message);
    expect(body).toMatchObject({
      error_code: "SETUP_REQUIRED",
      requires_human: true,
      retryable: false,
      outcome: "not_applied",
    });
    expect([tries, headers.get("Retry-After")]).toEqual([1, null]);
  });

  it("a spent allowance of reads needs a person, even when the limiter meets it first", async () => {
    const message = QUOTA.replace("write", "read");
    const { body } = await during(message, "getMe", {}, ({ target }) => target === "d1");
    expect(body).toMatchObject({ error_code: "SETUP_REQUIRED", requires_human: true });
  });

  it.each([
    "D1 DB exceeded its CPU time limit and was reset.",
    "D1 DB's isolate exceeded its memory limit and was reset.",
    "D1 DB storage operation exceeded timeout which caused object to be reset.",
    "D1 DB is overloaded. Too many requests queued.",
  ])("%j is tried once, and the caller is told to wait", async (message) => {
    const { body, tries } = await writeDuring(message);
    expect(body).toMatchObject({ error_code: "SERVICE_UNAVAILABLE", outcome: "unknown" });
    expect(tries).toBe(1);
  });

  it.each([
    [QUOTA, QUOTA],
    ["D1 can't bind 'Ann' here", "D1 can't bind …"],
    ['D1\'s parser stopped near "Ann"', "D1's parser stopped near …"],
    ["bad value='s Ann'", "bad value=…"],
  ])("%j is logged up to its first quoted value", async (message, logged) => {
    const [{ cause }] = logsOf(await writeDuring(message));
    expect(cause).toContain(logged);
    expect(cause).not.toContain("Ann");
  });
});
