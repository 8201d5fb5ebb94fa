import { createExecutionContext } from "cloudflare:test";
import { env, exports } from "cloudflare:workers";
import { beforeAll } from "vitest";
import { api } from "../../src/app.ts";
import type { Api } from "../../src/core/api.ts";
import worker from "../../src/index.ts";
import { checkAgainstSpec } from "./spec.ts";
import type { Answer, AnyRoute, DataOf, Deployment, Fields, SendOptions } from "./types.ts";

export const ORIGIN = "https://api.test";

/**
 * The Worker under other settings or bindings. Its Durable Objects keep the defaults.
 * `main` is another Worker, for a test that declares operations of its own.
 */
export function deployment(overrides: Fields = {}, main?: typeof worker): Deployment {
  const overridden = { ...env, ...overrides };
  return {
    fetch: (request) =>
      (main ?? underTest.main).fetch?.(
        request as never,
        overridden,
        createExecutionContext(),
      ) as Promise<Response>,
  };
}

export const committedDeployment: Deployment = {
  fetch: (request) => exports.default.fetch(request),
};

/** Where a request goes that names no deployment. */
export let underTest = { api: api as Api, main: worker, via: committedDeployment };

/** Puts another Worker in the place of the committed one, for as long as the file's tests run. */
export function useWorker(main: typeof worker, api: Api) {
  beforeAll(() => {
    const before = underTest;
    underTest = { api, main, via: deployment({}, main) };
    return () => {
      underTest = before;
    };
  });
}

/**
 * Sends a real request, such as `send("POST /accounts", { key, body })`, and holds the answer to
 * the deployment's OpenAPI document.
 */
export async function send<R extends AnyRoute>(
  route: R,
  options: SendOptions = {},
): Promise<Answer<DataOf<R>>> {
  const { key, body, raw, via = underTest.via, address = crypto.randomUUID() } = options;
  const [method, path] = route.split(/ (.*)/);
  const isRead = method === "GET" || method === "HEAD";
  const { idempotencyKey = isRead ? null : crypto.randomUUID() } = options;
  const headers = Object.entries({
    "CF-Connecting-IP": address,
    Authorization: key && `Bearer ${key}`,
    "Content-Type": isRead ? null : "application/json",
    "Idempotency-Key": idempotencyKey,
    ...options.headers,
  }).filter((header): header is [string, string] => header[1] != null);

  const init: RequestInit = {
    method,
    headers,
    body: raw ?? JSON.stringify(body),
    redirect: "manual",
  };
  return exchange(via, new Request(ORIGIN + path, init));
}

/** Reads the whole answer to a request, and holds it to the deployment's OpenAPI document. */
export async function exchange(via: Deployment, request: Request): Promise<Answer> {
  const response = await via.fetch(request);
  const text = new TextDecoder().decode(await response.arrayBuffer());
  const json = text && /json/.test(response.headers.get("Content-Type") ?? "") && JSON.parse(text);
  const answer = {
    status: response.status,
    headers: response.headers,
    text,
    body: json || undefined,
    data: json?.data,
  };
  await checkAgainstSpec(via, request.method, new URL(request.url), answer);
  return answer;
}

/** The `data` of a request that has to succeed. */
export async function must<R extends AnyRoute>(
  route: R,
  options?: SendOptions,
): Promise<DataOf<R>> {
  const answer = await send(route, options);
  if (answer.status >= 400) throw new Error(`${route} failed: ${answer.text}`);
  return answer.data;
}

/** Starts `make` that many times at once. */
export const times = <Made>(count: number, make: (index: number) => Made) =>
  Promise.all(Array.from({ length: count }, (_, i) => make(i)));

/** Such as `{ 201: 7, TOO_MANY_KEYS: 33 }`. */
export function tally(answers: Answer[]) {
  const counts: Record<string, number> = {};
  for (const { status, body } of answers) {
    const name = body?.error_code ?? status;
    counts[name] = (counts[name] ?? 0) + 1;
  }
  return counts;
}

/** A problem's field errors, as `{ field: code }`. */
export const fieldErrorsOf = ({ body }: Pick<Answer, "body">): Record<string, string> =>
  Object.fromEntries(body.errors.map(({ field, code }: Fields) => [field, code]));
