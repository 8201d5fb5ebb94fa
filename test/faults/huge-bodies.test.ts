import { beforeEach, describe, expect, it } from "vitest";
import { api } from "../../src/app.ts";
import { fillPath, ownFieldNames } from "../../src/core/operations/operation.ts";
import { MAX_BODY_BYTES } from "../../src/core/problems/catalogue.ts";
import { deployment, send } from "../support/http.ts";
import { adminKey } from "../support/keys.ts";
import { messageOf, PROTOCOL_VERSIONS, sendMessage } from "../support/mcp.ts";
import { expectCleanProblem, expectOwnWords } from "./leaks.ts";

const { operations } = api;

/** With no socket in between, every byte taken from a stream is one that the Worker asked for. */
const via = deployment();

const CHUNK_BYTES = 4096;

const withBody = operations.filter(({ method }) => method !== "GET");
const routeOf = ({ route }) => fillPath(route, () => "any");

let key;
beforeEach(async () => {
  key = await adminKey();
});

/** A body with no end, which counts what is read of it. */
function endless() {
  const body = { bytesRead: 0 };
  const pull = (controller) => {
    body.bytesRead += CHUNK_BYTES;
    // So that a Worker which never stops reading fails the test, and not the machine.
    if (body.bytesRead > 100 * MAX_BODY_BYTES) controller.close();
    else controller.enqueue(new TextEncoder().encode("[".repeat(CHUNK_BYTES)));
  };
  body.stream = new ReadableStream({ pull }, { highWaterMark: 0 });
  return body;
}

describe.each([...withBody.map(routeOf), "POST /mcp"])("%s", (route) => {
  it("stops reading an endless body at the limit", async () => {
    const body = endless();
    const answer = await send(route, { key, via, raw: body.stream });

    expect(answer.body.error_code).toBe("PAYLOAD_TOO_LARGE");
    expect(body.bytesRead).toBeLessThanOrEqual(MAX_BODY_BYTES + CHUNK_BYTES);
  });

  it("reads nothing of a body that is declared too large", async () => {
    const body = endless();
    const headers = { "Content-Length": String(MAX_BODY_BYTES + 1) };
    const answer = await send(route, { key, via, headers, raw: body.stream });

    expect(answer.body.error_code).toBe("PAYLOAD_TOO_LARGE");
    expect(body.bytesRead).toBe(0);
  });

  it("reads no more than the limit from a caller with no key", async () => {
    const body = endless();
    const answer = await send(route, { via, raw: body.stream });

    const isPublic = withBody.some((each) => each.isPublic && routeOf(each) === route);
    expect(answer.status).toBe(isPublic ? 413 : 401);
    expect(body.bytesRead).toBeLessThanOrEqual(MAX_BODY_BYTES + CHUNK_BYTES);
  });
});

// Each all but fills a body. They are text, because JSON.stringify could not go so deep.
const ROOM = MAX_BODY_BYTES - 1000;
const nest = (open, close, times = Math.floor(ROOM / (open + close).length)) =>
  `${open.repeat(times)}0${close.repeat(times)}`;
const MONSTERS = Object.entries({
  "deeply nested lists": nest("[", "]"),
  "deeply nested objects": nest('{"a":', "}"),
  "deeply nested lists inside text": `"${nest("[", "]")}"`,
  "a very long list": `[${Array(Math.floor(ROOM / 3)).fill("{}")}]`,
  "very many names": `{${Array.from({ length: Math.floor(ROOM / 10) }, (_, n) => `"a${n}":0`)}}`,
});

const HERE = "the monster goes here";
const withMonster = (body, monster) => JSON.stringify(body).replace(`"${HERE}"`, monster);

describe.each(MONSTERS)("%s", (_, monster) => {
  it("is refused as a body, and as every field of one", async () => {
    for (const operation of withBody) {
      const bodies = [HERE, ...ownFieldNames(operation).map((name) => ({ [name]: HERE }))];
      for (const body of bodies) {
        const raw = withMonster(body, monster);
        const answer = await send(routeOf(operation), { key, via, raw });

        expect(["MALFORMED_JSON", "VALIDATION_FAILED"]).toContain(answer.body.error_code);
        expectCleanProblem(answer.body);
      }
    }
  });

  describe.each(PROTOCOL_VERSIONS)("over MCP %s", (version) => {
    const { body, headers } = messageOf(version, "tools/call", { name: "getMe", arguments: {} });
    const withParams = (params) => ({ ...body, params: { ...body.params, ...params } });
    const withMeta = (meta) => withParams({ _meta: { ...body.params._meta, ...meta } });
    const sendWith = (message) =>
      sendMessage({ key, via, headers, raw: withMonster(message, monster) });

    it.each([
      ["the message", HERE],
      ["params", { ...body, params: HERE }],
      ["the tool's name", withParams({ name: HERE })],
      ["arguments", withParams({ arguments: HERE })],
      ["an argument", withParams({ arguments: { extra: HERE } })],
    ])("is refused briefly as %s", async (_, message) => {
      const { status, text, body: answer } = await sendWith(message);

      expect(status).toBeLessThan(500);
      expect(answer.error_code ?? answer.error?.code ?? answer.result.isError).toBeTruthy();
      expect(answer.error?.code).not.toBe(-32603);
      expect(text.length).toBeLessThan(5000);
      expectOwnWords(answer.error?.message);
    });

    // The protocol lets a client add what it likes here, so to ignore it is as right as to refuse.
    it.each([
      ["a member of params", withParams({ extra: HERE })],
      ["_meta", withParams({ _meta: HERE })],
      ["a member of _meta", withMeta({ extra: HERE })],
      [
        "a capability",
        withMeta({
          "io.modelcontextprotocol/clientCapabilities": { experimental: { extra: { a: HERE } } },
        }),
      ],
    ])("does no harm as %s", async (_, message) => {
      const { status, text, body: answer } = await sendWith(message);

      expect(status, text).toBeLessThan(500);
      expect(answer.error?.code, text).not.toBe(-32603);
      expect(text.length).toBeLessThan(5000);
      expectOwnWords(answer.error?.message);
    });
  });
});
