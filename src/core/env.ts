import type { Limiter } from "./access/limiter.ts";

/** The bindings of wrangler.toml. Its variables and secrets are read in settings.ts. */
export interface Env {
  DB: D1Database;
  LIMITER: DurableObjectNamespace<Limiter>;
}
