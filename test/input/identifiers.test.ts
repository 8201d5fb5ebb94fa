import { describe, expect, it } from "vitest";
import { foldIdentifier } from "#core";
import { COURSE_ID, ONE_PLACE, useTickets } from "../support/box-office.ts";
import { newKey } from "../support/keys.ts";
import { TRANSPORTS } from "../support/transports.ts";

useTickets();

it.each([
  ["PO-1", "PO-1\u200b"],
  ["PO-1", "\ufeffP\u00adO-1\u200e"],
  ["PO-1", "ＰＯ－１"],
  ["PO-1", "PO\u20111"],
  ["PO 1", "PO\u00a01"],
  ["K\u00c4SE", "KA\u0308SE"],
])("compares %j and %j as one identifier", (first, second) => {
  expect(foldIdentifier(second)).toBe(foldIdentifier(first));
});

describe.each(TRANSPORTS)("identifiers over %s", (_, call) => {
  it("replays a request whose ids and reference were pasted with invisible marks", async () => {
    const { key } = await newKey();
    const input = { course_id: COURSE_ID, quantity: 1, reference: "PO-1", idempotency_key: "k" };
    const { data } = await call("createTicket", input, { key });
    const pasted = { ...input, course_id: `\u200e${COURSE_ID}`, reference: "PO-1\u200b" };
    expect((await call("createTicket", pasted, { key })).data).toEqual(data);
    expect((await call("getTicket", { id: `${data.id}\u200b` }, { key })).data).toEqual(data);
  });

  it("takes an id and an enum value typed in full-width letters", async () => {
    const { key } = await newKey();
    const course_id = COURSE_ID.replaceAll("-", "－");
    const { data } = await call("createTicket", { course_id, quantity: 1 }, { key });
    expect((await call("listTickets", { status: "ｐｅｎｄｉｎｇ" }, { key })).data).toEqual([data]);
  });

  it("leaves free text as it was typed", async () => {
    const note = " Ka\u0308se ½ 👩\u200d🍳 می\u200cخواهم ";
    expect((await call("createTicket", { ...ONE_PLACE, note })).data.note).toBe(note);
  });
});
