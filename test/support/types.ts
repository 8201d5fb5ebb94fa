// Types for the editor. No tsconfig covers the tests, so this file brings in the runtime's own.
/// <reference types="@cloudflare/workers-types" />
/// <reference types="@cloudflare/vitest-plugin/types" />
/// <reference types="vite/client" />
import type { D1Migration } from "cloudflare:test";
import type { Data, ListRoute, Route } from "../../client/types.ts";

declare global {
  namespace Cloudflare {
    interface Env {
      TEST_MIGRATIONS: D1Migration[];
    }
    interface GlobalProps {
      mainModule: typeof import("../../src/index.ts");
    }
  }
}

declare module "vitest" {
  interface ProvidedContext {
    nodeSideUrl: string;
  }
}

// biome-ignore lint/suspicious/noExplicitAny: A test may send anything, and look anywhere in a reply.
export type Json = any;
export type Fields = Record<string, Json>;

/** The editor offers the declared routes, and any other text is taken too. */
export type AnyRoute = Route | (string & {});

/** The `data` of a declared route. With an id or a query filled in, it is untyped. */
export type DataOf<R> = R extends ListRoute ? Data<R>[] : R extends Route ? Data<R> : Json;

/** A Worker under test. */
export interface Deployment {
  fetch(request: Request): Response | Promise<Response>;
}

export interface SendOptions {
  /** The secret of an API key. */
  key?: string;
  body?: unknown;
  /** A body to send as it is. */
  raw?: BodyInit;
  /** A write gets a new one by default. Null sends none. */
  idempotencyKey?: string | null;
  headers?: Record<string, string | null | undefined>;
  /** The caller's IP address. By default, each request has its own. */
  address?: string;
  via?: Deployment;
}

export interface Answer<Payload = Json> {
  status: number;
  headers: Headers;
  text: string;
  /** The parsed JSON: an envelope or a problem. */
  body: Json;
  data: Payload;
}

/** An API key as createApiKey gives it, with its secret as `key`. */
export type Caller = Omit<Data<"POST /accounts/{id}/keys">, "secret"> & {
  key: string;
  via?: Deployment;
};

export interface Scene {
  /** An admin, in a new account, who will make the call. */
  caller: Caller;
  /** Makes a record as `caller`: `create("keys")` calls createApiKey. */
  create(collection: string): Promise<Json>;
  /** Makes one of each record whose resource has events. */
  recordEvents(): Promise<undefined>;
}

/** For each operation whose `example` cannot work by itself: sets the scene, and returns input. */
export type Preparations = Record<string, (scene: Scene) => Fields | Promise<unknown>>;
