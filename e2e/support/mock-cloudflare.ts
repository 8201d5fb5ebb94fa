// As much of Cloudflare's API as wrangler needs to deploy, on loopback. SQLite stands in for D1.
import { once } from "node:events";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import { Hono } from "hono";
import { temporaryFolder } from "./processes.ts";

const TOKEN = "mock-token";
const ACCOUNT = "0123456789abcdef0123456789abcdef";

const ok = (result) => Response.json({ success: true, errors: [], messages: [], result });
const refuse = (status, code, message) =>
  Response.json({ success: false, errors: [{ code, message }], result: null }, { status });

/** Like D1, runs several statements as one transaction. Wrangler reads only a lone query's rows. */
function query(sqlite, sql) {
  sqlite.exec("begin");
  try {
    const results = /^\s*select/i.test(sql) ? sqlite.prepare(sql).all() : (sqlite.exec(sql) ?? []);
    sqlite.exec("commit");
    return ok([{ success: true, results, meta: { duration: 1 } }]);
  } catch (error) {
    sqlite.exec("rollback");
    return refuse(400, 7500, `${error.message}: SQLITE_ERROR`);
  }
}

function databaseRoutes({ databases, changes }) {
  const find = (c) =>
    [...databases.values()].find(({ name, uuid }) => [name, uuid].includes(c.req.param("id")));
  const describe = ({ name, uuid, jurisdiction }) => ({ name, uuid, jurisdiction });
  const missing = () => refuse(404, 7404, "The database could not be found");
  return new Hono()
    .get("/", (c) => ok(c.req.query("page") > 1 ? [] : [...databases.values()].map(describe)))
    .post("/", async (c) => {
      const { name, primary_location_hint: location, jurisdiction } = await c.req.json();
      if (databases.has(name)) return refuse(400, 7502, "The database already exists");
      databases.set(name, {
        name,
        location,
        jurisdiction,
        uuid: crypto.randomUUID(),
        sqlite: new DatabaseSync(":memory:"),
      });
      changes.push(`create ${name}`);
      return ok(describe(databases.get(name)));
    })
    .get("/:id", (c) => (find(c) ? ok(describe(find(c))) : missing()))
    .post("/:id/query", async (c) => {
      if (!find(c)) return missing();
      const { sql } = await c.req.json();
      const answer = query(find(c).sqlite, sql);
      if (answer.ok && /insert into "?d1_migrations/i.test(sql)) {
        changes.push(`migrate ${find(c).name}`);
      }
      return answer;
    });
}

function workerRoutes({ workers, changes }) {
  const ifDeployed = (describe) => (c) => {
    const worker = workers.get(c.req.param("name"));
    return worker ? ok(describe(worker)) : refuse(404, 10007, "This Worker does not exist");
  };
  const script = { tag: "tag", last_deployed_from: "wrangler" };
  const subdomain = { enabled: true, previews_enabled: false };
  return new Hono()
    .get("/subdomain", () => ok({ subdomain: "mock" }))
    .get(
      "/services/:name",
      ifDeployed(() => ({ default_environment: { script } })),
    )
    .get(
      "/workers/:name",
      ifDeployed(() => ({ subdomain })),
    )
    .get(
      "/scripts/:name/settings",
      ifDeployed(({ metadata }) => metadata),
    )
    .get(
      "/scripts/:name/secrets",
      ifDeployed(() => []),
    )
    .get(
      "/scripts/:name/deployments",
      ifDeployed(() => ({ deployments: [] })),
    )
    .on(["GET", "POST"], "/scripts/:name/subdomain", () => ok(subdomain))
    .patch("/scripts/:name/script-settings", () => ok({}))
    .post("/scripts/:name/assets-upload-session", async (c) => {
      const { manifest } = await c.req.json();
      return ok({ jwt: JSON.stringify(Object.keys(manifest)), buckets: [] });
    })
    .put("/scripts/:name/schedules", async (c) => {
      workers.get(c.req.param("name")).schedules = await c.req.json();
      return ok({});
    })
    .put("/scripts/:name", async (c) => {
      const metadata = JSON.parse((await c.req.formData()).get("metadata"));
      const earlier = workers.get(c.req.param("name"))?.metadata.bindings;
      // The API fills in inherited bindings, and gives a database's id under both of its names.
      metadata.bindings = metadata.bindings.map((binding) =>
        binding.type === "inherit"
          ? earlier.find(({ name }) => name === binding.name)
          : { id: binding.database_id, ...binding },
      );
      workers.set(c.req.param("name"), { metadata });
      changes.push(`deploy ${c.req.param("name")}`);
      return ok({ ...script, id: c.req.param("name"), deployment_id: crypto.randomUUID() });
    });
}

/**
 * An empty account. `env` points wrangler at it, `changes` lists what was done to it in order, and
 * `unhandled` lists the calls that the mock does not know.
 */
export async function startMockCloudflare() {
  const account = { databases: new Map(), workers: new Map(), changes: [], unhandled: [] };
  const app = new Hono()
    .use((c, next) =>
      c.req.header("authorization") === `Bearer ${TOKEN}`
        ? next()
        : refuse(403, 10000, "Authentication error"),
    )
    .route(`/accounts/${ACCOUNT}/d1/database`, databaseRoutes(account))
    .route(`/accounts/${ACCOUNT}/workers`, workerRoutes(account))
    .all("*", (c) => {
      account.unhandled.push(`${c.req.method} ${c.req.path}`);
      return refuse(404, 7000, "No route for that URI");
    });

  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = method === "GET" ? undefined : await buffer(request);
    const answer = await app.request(url, { method, headers, body });
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  const env = {
    CLOUDFLARE_API_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    CLOUDFLARE_API_TOKEN: TOKEN,
    CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
    // An empty home, so that wrangler finds nobody's real login.
    HOME: temporaryFolder(),
    XDG_CONFIG_HOME: temporaryFolder(),
  };
  return { ...account, env };
}
