import { jsx } from "hono/jsx";
import { expect, test } from "vitest";
import { api } from "../../src/app.ts";
import { maintenance } from "../../src/core/problems/catalogue.ts";
import { Layout } from "../../src/pages/layout.tsx";
import { allowFormTargets, pageMiddleware } from "../../src/pages/middleware.ts";
import { createWorker } from "../../src/worker.ts";
import { deployment, ORIGIN } from "../support/http.ts";

function routes(app) {
  app.use("/page/*", ...pageMiddleware(api));
  app.get("/page", (c) => {
    allowFormTargets(c, ...(c.req.queries("target") ?? []));
    return c.html(jsx(Layout, { site: "Site", title: "<b>Hi</b>" }));
  });
  app.post("/page", (c) => c.redirect("/page", 303));
  app.get("/page/failing", () => Promise.reject(maintenance));
}
const site = deployment({}, createWorker({ ...api, resources: [{ routes }] }));
const visit = (path, init) => site.fetch(new Request(ORIGIN + path, init));

test("a page runs no script, cannot be framed or cached, and shows text as text", async () => {
  const page = await visit("/page");
  expect(page.headers.get("Content-Security-Policy")).toMatch(
    /^default-src 'none';.*frame-ancestors 'none'; form-action 'self'$/,
  );
  expect(page.headers.get("X-Frame-Options")).toBe("DENY");
  expect(page.headers.get("Cache-Control")).toBe("no-store");
  expect(await page.text()).toMatch(/^<!doctype html>.*<h1>&lt;b&gt;Hi/s);
});

test("a page may let its form lead elsewhere", async () => {
  const { headers } = await visit("/page?target=https://pay.test");
  expect(headers.get("Content-Security-Policy")).toMatch(/form-action 'self' https:\/\/pay.test$/);
});

test("only the site itself may post a form", async () => {
  const post = (headers) => visit("/page", { method: "POST", headers });
  expect((await post({ Origin: ORIGIN })).status).toBe(303);
  expect((await post({})).status).toBe(403);
  const foreign = await post({ Origin: "https://other.test", "Sec-Fetch-Site": "cross-site" });
  expect(foreign.status).toBe(403);
  expect(await foreign.text()).toContain("sent from another site");
});

test.for([
  ["/page/failing", 503],
  ["/page/missing", 404],
])("%s is a page with status %i", async ([path, status]) => {
  const page = await visit(path);
  expect(page.status).toBe(status);
  expect(page.headers.get("Content-Type")).toMatch(/^text\/html/);
  expect(await page.text()).toContain(page.headers.get("X-Request-Id"));
});
