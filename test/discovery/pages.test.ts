import { env } from "cloudflare:workers";
import { describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { defineApi, defineProblem, defineRead, fields, text } from "#core";
import { api } from "../../src/app.ts";
import { createWorker } from "../../src/worker.ts";
import { stopClock } from "../support/clock.ts";
import { callsDuring } from "../support/faults.ts";
import { committedDeployment, deployment, ORIGIN, send, times } from "../support/http.ts";
import { specOf } from "../support/spec.ts";

const { operations } = api;

const BROWSER = { Accept: "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8" };

it.each([
  ["/", "application/json"],
  ["/openapi.json", "application/json"],
  ["/llms.txt", "text/plain"],
  ["/docs", "text/html"],
  ["/errors", "application/json"],
  ["/errors/not-found", "application/json"],
  ["/.well-known/api-catalog", "application/linkset+json"],
])("%s needs no key and no storage, and can be cached", async (path, type) => {
  const calls = await callsDuring(async () => {
    const { status, headers } = await send(`GET ${path}`);
    expect(status).toBe(200);
    expect(headers.get("Content-Type").split(";")[0]).toBe(type);
    expect(headers.get("Cache-Control")).toContain("max-age");
    const again = await send(`GET ${path}`, { headers: { "If-None-Match": headers.get("ETag") } });
    expect(again).toMatchObject({ status: 304, text: "" });
  });
  expect(calls).toEqual([]);
});

it("links from / and the API catalogue to paths that exist", async () => {
  const catalogue = await send("GET /.well-known/api-catalog");
  const links = [
    ...Object.values((await send("GET /")).data.links),
    ...catalogue.text.match(/(?<="href":")[^"]+/g),
  ];
  expect(links).toContain(`${ORIGIN}/openapi.json`);
  for (const link of links) {
    expect((await send(`GET ${link.replace(ORIGIN, "")}`)).status).toBe(
      /mcp$/.test(link) ? 405 : 200,
    );
  }
  expect((await send("HEAD /.well-known/api-catalog")).headers.get("Link")).toContain(
    "api-catalog",
  );
});

it("names every operation in /llms.txt, and says how to retry and stop", async () => {
  const { text } = await send("GET /llms.txt");
  for (const { id, route } of operations) expect(text).toContain(`${id}: \`${route}\``);
  expect(text).toMatch(/## Retrying.*same key.*## Stopping.*requires_human/s);
});

it("has a page, and JSON, at the type of every error code", async () => {
  const { enum: codes } = (await specOf(committedDeployment)).components.schemas.Problem.properties
    .error_code;
  const { data: listed } = await send("GET /errors");
  expect(listed.map(({ error_code }) => error_code)).toEqual(codes);

  for (const { type, error_code } of listed) {
    const route = `GET ${type.replace(ORIGIN, "")}`;
    expect((await send(route)).data.example).toMatchObject({ type, error_code });
    const page = await send(route, { headers: BROWSER });
    expect(page.text).toMatch(new RegExp(`^<!doctype html>.*<code>${error_code}</code>`, "s"));
    expect(page.headers.get("Vary")).toBe("Accept");
  }
  expect((await send("GET /errors/no-such-error")).status).toBe(404);
});

const visit = (path, via) => send(`GET ${path}`, { headers: BROWSER, via });
const serving = (...added) => deployment({}, createWorker(defineApi({ ...api, resources: added })));

it("gives every error code advice of its own", async () => {
  const { data } = await send("GET /errors");
  const withoutAdvice = data.filter(({ what_to_do }) => !what_to_do.includes("For example: "));
  expect(withoutAdvice).toEqual([]);
});

it("shows the advice of a project's own problem, as text", async () => {
  const advice = "Choose a time <after> 8:00.";
  const closed = defineProblem({ code: "CLOSED", status: 409, message: "It is closed.", advice });
  const via = serving({ operations: [{ ...operations[0], scopes: [], problems: [closed] }] });
  expect((await visit("/errors/closed", via)).text).toContain("Choose a time &lt;after&gt; 8:00.");
  expect((await send("GET /errors/closed", { via })).data.what_to_do).toContain(advice);
});

it.each(["/errors/not-found", "/docs/listTasks"])(
  "keeps %s beside a project's own route for that folder",
  async (page) => {
    const folder = page.split("/")[1];
    const own = defineRead({
      id: "getOwn",
      route: `GET /${folder}/{id}`,
      auth: "none",
      summary: "Get one",
      description: "Call this for one.",
      input: fields({ id: text("Its id", { max: 100 }) }),
      output: z.object({ id: z.string() }),
      handler: ({ input }) => ({ data: input }),
    });
    const via = serving({ operations: [own] });
    const get = (path) => via.fetch(new Request(ORIGIN + path, { headers: BROWSER }));
    expect((await get(page)).headers.get("Content-Type")).toContain("text/html");
    expect((await send(`GET /${folder}/7`, { via })).data).toEqual({ id: "7" });
  },
);

it("has a page for every operation, and only those may run a script", async () => {
  const policyAt = async (path) => (await visit(path)).headers.get("Content-Security-Policy");
  const { text } = await visit("/docs");
  for (const { id } of operations) {
    expect(text).toContain(`href="/docs/${id}"`);
    expect(await policyAt(`/docs/${id}`)).toMatch(/^default-src 'none';.* script-src 'self';/);
  }
  for (const path of ["/", "/docs", "/errors", "/errors/not-found", "/oops"]) {
    expect(await policyAt(path)).toMatch(/^default-src 'none';(?!.*script-src)/);
  }
});

describe("an address that has no page", () => {
  it.each([
    ["/mcp", 405],
    ["/no-such-path", 404],
    ["/docs/noSuchOperation", 404],
    ["/errors/no-such-error", 404],
    ["/tasks/1/retry", 405],
  ])("%s is a page for a browser and a problem for a program, both %i", async (path, status) => {
    const page = await visit(path);
    expect(page.status).toBe(status);
    expect(page.headers.get("Content-Type")).toMatch(/^text\/html/);
    expect(page.text).toContain('href="/docs"');

    const programs = [
      {},
      { Accept: "*/*" },
      { Accept: "text/event-stream" },
      { Accept: "application/problem+json, text/html;q=0.5" },
      { ...BROWSER, Authorization: "Bearer eo_unknown" },
    ];
    for (const headers of programs) {
      const answer = await send(`GET ${path}`, { headers });
      expect(answer.body.status).toBe(status);
      expect(answer.headers.get("Allow")).toBe(page.headers.get("Allow"));
    }
  });

  it("leads to /console only if there is one", async () => {
    const routes = (app) => app.get("/console", (c) => c.text("Console"));
    expect((await visit("/oops", serving({ routes }))).text).toContain('href="/console"');
    expect((await visit("/oops", serving())).text).not.toContain("/console");
  });
});

describe("/health", () => {
  it("asks D1 at most every 10 s", async () => {
    const clock = stopClock();
    const via = deployment();
    const check = () => callsDuring(() => times(5, () => send("GET /health", { via })));
    await send("GET /health", { via });
    clock.advance(9);
    expect(await check()).toHaveLength(0);
    clock.advance(1);
    expect(await check()).toHaveLength(1);
  });

  it("notices a migration that has not been applied", async () => {
    const rename = (change) =>
      env.DB.exec(`update d1_migrations set name = ${change} where id = 1`);
    await rename("'x' || name");
    onTestFinished(() => rename("substr(name, 2)"));
    const { body } = await send("GET /health", { via: deployment() });
    expect(body.error_code).toBe("SETUP_REQUIRED");
  });
});
