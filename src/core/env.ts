declare global {
  namespace Cloudflare {
    interface Env {
      DB: D1Database;
    }
  }
}

/** The bindings of wrangler.toml. Whatever needs one adds it to `Cloudflare.Env`, as above. */
export type Env = Cloudflare.Env;
