import { ORIGIN, underTest } from "./http.ts";
import type { Deployment } from "./types.ts";

/** Keeps its cookie and its address, posts forms as our own pages do, and follows no redirect. */
export function newBrowser(via: Deployment = underTest.via) {
  const address = crypto.randomUUID();

  async function visit(path: string, init: RequestInit = {}) {
    const headers = { "CF-Connecting-IP": address, Cookie: browser.cookie, ...init.headers };
    const url = new URL(path, ORIGIN);
    const response = await via.fetch(new Request(url, { ...init, headers, redirect: "manual" }));
    browser.cookie = response.headers.get("Set-Cookie")?.split(";")[0] ?? browser.cookie;
    return {
      status: response.status,
      headers: response.headers,
      location: response.headers.get("Location"),
      text: await response.text(),
    };
  }

  const browser = {
    cookie: "",
    get: visit,
    /** A list is sent as one field for each entry, as checkboxes are. */
    post(path: string, form: Record<string, string | string[]> = {}, headers = {}) {
      const fields = Object.entries(form).flatMap(([name, values]) =>
        [values].flat().map((value) => [name, value]),
      );
      const body = new URLSearchParams(fields);
      return visit(path, { method: "POST", body, headers: { Origin: ORIGIN, ...headers } });
    },
  };
  return browser;
}

export async function signedIn({ key }: { key: string }, via?: Deployment) {
  const browser = newBrowser(via);
  const { status } = await browser.post("/sign-in", { password: key });
  if (status !== 303) throw new Error(`Signing in gave ${status}`);
  return browser;
}
