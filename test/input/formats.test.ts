import { describe, expect, it } from "vitest";
import { COURSE_ID, useTickets } from "../support/box-office.ts";
import { fieldErrorsOf } from "../support/http.ts";
import { newKey } from "../support/keys.ts";
import { TRANSPORTS } from "../support/transports.ts";

useTickets();

describe.each(TRANSPORTS)("over %s", (_, call) => {
  const ticketFor = async (guest) =>
    call("createTicket", { course_id: COURSE_ID, quantity: 1, guest });
  const expireAt = async (expires_at) =>
    call("updateApiKey", { id: (await newKey()).id, expires_at });

  it.each([
    ["UK", "GB"],
    [" uk ", "GB"],
    ["de\u200b", "DE"],
    ["ＤＥ", "DE"],
    ["XK", "XK"],
  ])("the country %j is %s", async (country, code) => {
    expect((await ticketFor({ country })).data.guest.country).toBe(code);
  });

  it.each(["XX", "ZZ", "EU", "EN", "SU", "DEU", "Germany"])("%j is no country", async (country) => {
    expect(Object.keys(fieldErrorsOf(await ticketFor({ country })))).toEqual(["guest.country"]);
  });

  it.each(["o'brien+news@mail.example.co.uk", "jörg@bücher.example", "A.B@Example.com"])(
    "the e-mail address %j is kept",
    async (email) => {
      const { data } = await ticketFor({ country: "DE", email: ` ${email}\u200b` });
      expect(data.guest.email).toBe(email);
    },
  );

  it.each([
    "a,b@example.com",
    "a@example.com,b@example.com",
    "a@example.com;",
    "Ann <a@example.com>",
    "mailto:a@example.com",
    "a..b@example.com",
    "a@example.com.",
    "a@example,com",
    "a@example",
    "a@example.com\nBcc: b@example.com",
  ])("%j is not one e-mail address", async (email) => {
    expect(fieldErrorsOf(await ticketFor({ country: "DE", email }))).toEqual({
      "guest.email": "invalid_format",
    });
  });

  it.each([
    "2130-07-01T09:30:00+0000",
    "2130-07-01T11:30:00+02",
    "2130-07-01t09:30z",
    "2130-07-01 04:00:00-05:30",
    "2130-07-01 11:30:00 +0200",
    "2130-07-01 09:30:00 UTC",
    "2130-07-01 09:30:00 Z",
    "2130-07-01 11:30:00 +0200 CEST",
    "2130-07-01 09:30:00 +0000 UTC",
    "2130-07-01T09:30:00,000000000000Z",
    "2130-07-01T09:30:00Z\u200e",
    "21300701T093000Z",
    "2130-07-01T11:30:00+02:00[Europe/Berlin]",
    "2130-07-01T11:30[Europe/Berlin]",
    "Sat, 01 Jul 2130 09:30:00 GMT",
    "1 Jul 2130 11:30 +0200",
    "Sat Jul 01 2130 11:30:00 GMT+0200 (Central European Summer Time)",
    "July 1, 2130 9:30 UTC",
  ])("the time %j is taken", async (time) => {
    expect((await expireAt(time)).data?.expires_at).toBe("2130-07-01T09:30:00.000Z");
  });

  it.each([
    "2130-07-01",
    "2130-07-01T09:30:00",
    "2130-07-01 09:30:00 IST",
    "2130-07-01 09:30:00 PM UTC",
    "01/07/2130 09:30 UTC",
    "2130-02-30T09:30:00Z",
    "1 Juk 2130 09:30 GMT",
    "2130-07-01T11:30:00+05:00[Europe/Berlin]",
    "2130-10-29T02:30[Europe/Berlin]",
    "5064831000",
  ])("the time %j names no one moment", async (time) => {
    expect(fieldErrorsOf(await expireAt(time))).toEqual({ expires_at: "invalid_format" });
  });
});
