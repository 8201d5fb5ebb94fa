import { createExecutionContext } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { createHmac } from "node:crypto";
import { afterAll, beforeEach, expect, it } from "vitest";
import { db, defineHook } from "#core";
import { stopClock } from "../../support/clock.ts";
import { runCron } from "../../support/cron.ts";
import { callsDuring, loseCalls, loseCommitReplies } from "../../support/faults.ts";
import { ORIGIN, times } from "../../support/http.ts";
import { clearMarks, dropMarks, mark, marked, marks, workerOf } from "./workshop.ts";

const sign = (body) => createHmac("sha256", "secret").update(body).digest("hex");

const worker = workerOf({
  hooks: [
    defineHook({
      route: "POST /hooks/courier",
      verify({ body, headers }) {
        if (headers.get("Signature") !== sign(body)) throw new Error("Not signed");
        const message = JSON.parse(body.trim());
        return message.ignored ? undefined : { id: message.id, payload: message };
      },
      async handler({ payload, read }) {
        if (payload.broken) throw new Error("A mistake");
        const earlier = await read(db.select().from(marks));
        return { writes: [mark(`call ${earlier.length + 1}`)] };
      },
    }),
  ],
});

async function post(body, { signature = sign(body), settings } = {}) {
  const init = { method: "POST", body, headers: { Signature: signature } };
  const request = new Request(`${ORIGIN}/hooks/courier`, init);
  const response = await worker.fetch(request, { ...env, ...settings }, createExecutionContext());
  return (await response.json()).error_code ?? response.status;
}
const message = (members) => JSON.stringify({ id: crypto.randomUUID(), ...members }, null, 1);

beforeEach(clearMarks);
afterAll(dropMarks);

it("commits a message once, however it is repeated or raced, for a month", async () => {
  const clock = stopClock();
  const body = message();
  expect(await times(10, () => post(body))).toEqual(Array(10).fill(200));
  clock.advance(31 * 86_400);
  await runCron();
  expect(await post(body)).toBe(200);
  expect(await marked()).toEqual(["call 1"]);
});

it("commits different messages one after the other", async () => {
  expect(await times(4, () => post(message()))).toEqual(Array(4).fill(200));
  expect(await marked()).toEqual(["call 1", "call 2", "call 3", "call 4"]);
});

it("gives verify the very characters that were signed", async () => {
  expect(await post(`\uFEFF ${message({ note: "Łódź" })}\r\n`)).toBe(200);
});

it.each([
  ["forged", message(), { signature: sign("other") }, "INVALID_SIGNATURE"],
  ["ignored", message({ ignored: true }), {}, 200],
  ["too large", message({ note: "x".repeat(1024 * 1024) }), {}, "PAYLOAD_TOO_LARGE"],
])("does not touch storage for a message that is %s", async (_, body, options, expected) => {
  expect(await callsDuring(async () => expect(await post(body, options)).toBe(expected))).toEqual(
    [],
  );
});

it("takes a message that is larger than an operation's input may be", async () => {
  expect(await post(message({ note: "x".repeat(900_000) }))).toBe(200);
});

it("refuses what it could not commit, so that the sender's repeat counts", async () => {
  const id = crypto.randomUUID();
  const body = message({ id });
  expect(await post(body, { settings: { MAINTENANCE: "true" } })).toBe("MAINTENANCE");
  expect(await post(message({ id, broken: true }))).toBe("INTERNAL_ERROR");
  const { stop } = loseCalls(({ writes }) => writes);
  expect(await post(body)).toBe("SERVICE_UNAVAILABLE");
  stop();
  expect(await marked()).toEqual([]);

  loseCommitReplies();
  expect([await post(body), await post(body)]).toEqual([200, 200]);
  expect(await marked()).toEqual(["call 1"]);
});
