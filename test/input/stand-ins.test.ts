// Models and forms fill the fields that they do not use with "", [] or {}.
import { describe, expect, it } from "vitest";
import { buyTicket, COURSE_ID, ONE_PLACE, useTickets } from "../support/box-office.ts";
import { fieldErrorsOf } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { TRANSPORTS } from "../support/transports.ts";

useTickets();

describe.each(TRANSPORTS)("an empty stand-in over %s", (_, call) => {
  it("is no filter", async () => {
    const agent = await newKey();
    const placed = (await buyTicket(agent)).data;
    for (const blank of ["", " ", "\u200b"]) {
      const filters = { status: blank, reference: blank, cursor: blank };
      expect((await call("listTickets", filters, { key: agent.key })).data).toEqual([placed]);
      expect((await call("listEvents", { after: blank }, { key: agent.key })).data).toHaveLength(1);
    }
  });

  it("is the same ticket as one that leaves the field out", async () => {
    const { key } = await newKey();
    const clean = { course_id: COURSE_ID, quantity: 1, idempotency_key: "k" };
    const { data } = await call("createTicket", clean, { key });
    for (const standIns of [
      { items: [] },
      { items: "" },
      { items: "[]" },
      { reference: "" },
      { guest: {} },
      { guest: "" },
      { guest: { name: "", email: null, country: "" } },
    ]) {
      const repeat = await call("createTicket", { ...clean, ...standIns }, { key });
      expect(repeat.body).toMatchObject({ data, meta: { replayed: true } });
    }
  });

  it("is left out beside `items`, and inside an object", async () => {
    const { data } = await call("createTicket", {
      course_id: "",
      items: [{ course_id: COURSE_ID, quantity: 1 }],
      guest: { country: "DE", phone: "", email: " ", postal_code: "" },
    });
    expect(data.guest).toEqual({ country: "DE" });
  });

  it("is refused for a number, a flag and a required field", async () => {
    const { id } = (await call("createTicket", ONE_PLACE)).data;
    expect(fieldErrorsOf(await call("updateTicket", { id, total: "", printed: "" }))).toEqual({
      total: "invalid_type",
      printed: "invalid_type",
    });
    expect(fieldErrorsOf(await call("createAccount", { name: "\u200b" }))).toEqual({
      name: "too_small",
    });
    const input = { id: (await newKey()).id, spending_limit: { amount: "", period: "" } };
    expect(fieldErrorsOf(await call("updateApiKey", input))).toHaveProperty([
      "spending_limit.amount",
    ]);
  });

  it("empties no field: only `clear` does", async () => {
    const { id } = (await call("createTicket", { ...ONE_PLACE, note: "Front row" })).data;
    for (const blank of ["", " ", null]) {
      const input = { id, total: 1, note: blank, clear: [] };
      const { data } = await call("updateTicket", input);
      expect(data).toMatchObject({ total: 1, note: "Front row" });
    }
    const cleared = await call("updateTicket", { id, note: "", clear: ["note"] });
    expect(cleared.data.note).toBeNull();
  });

  it("lifts none of a key's limits", async () => {
    const { key: _secret, ...before } = await newKey({
      expires_at: "2999-01-01T00:00:00Z",
      spending_limit: { amount: 1, period: "day" },
    });
    const standIns = { expires_at: "", spending_limit: {}, rate_limit: "", scopes: [] };
    const { data } = await call("updateApiKey", { id: before.id, name: "New", ...standIns });
    expect(data).toMatchObject({ ...before, name: "New" });
  });
});
