// Bends what surrounds a tool's arguments: the JSON-RPC message and its headers.
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { newAdmin } from "../support/calls.ts";
import { messageOf, PROTOCOL_VERSIONS, sendMessage } from "../support/mcp.ts";
import { MARKER, mutate, mutations } from "./inputs.ts";
import { expectCleanLogs, expectCleanProblem, expectOwnWords } from "./leaks.ts";
import { patience, runs } from "./runs.ts";

async function expectCleanAnswer(options) {
  const { status, text, body } = await sendMessage(options);
  expect(status, text).toBeLessThan(500);
  if (body?.error_code) expectCleanProblem(body);
  if (body?.error) {
    expect(body.error.code, text).not.toBe(-32603);
    expectOwnWords(body.error.message);
  }
  expectCleanLogs();
}

describe.each(PROTOCOL_VERSIONS)("MCP %s", (version) => {
  const clientInfo = { name: MARKER, version: "1" };
  const messages = [
    messageOf(version, "tools/call", { name: "getMe", arguments: {} }),
    messageOf(version, "tools/list", { cursor: MARKER }),
    messageOf(version, "initialize", { protocolVersion: version, capabilities: {}, clientInfo }),
    messageOf(version, "server/discover"),
  ];

  it("answers a malformed message with no fault of its own and no leak", patience, async () => {
    const { key } = await newAdmin();
    const isAnsweredWell = fc.asyncProperty(
      fc.constantFrom(...messages),
      mutations,
      ({ body, headers }, change) =>
        expectCleanAnswer({ key, headers, body: mutate(body, change) }),
    );
    await fc.assert(isAnsweredWell, runs(40));
  });

  it.each(Object.keys(messages[0].headers))("does not repeat a wrong %s header", async (name) => {
    const { key } = await newAdmin();
    const [{ body, headers }] = messages;
    await expectCleanAnswer({ key, body, headers: { ...headers, [name]: MARKER } });
  });
});
