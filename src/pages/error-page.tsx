import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Api } from "../core/api.ts";
import type { PageContext } from "./context.ts";
import { Layout } from "./layout.tsx";

/** What Hono's own middleware refuses with. */
const REFUSALS: Record<number, string> = {
  403: "This form was sent from another site, so nothing was done.",
  413: "This form is too large, so nothing was done.",
};

/** The failed response that `c` holds, in words for a person. */
export function errorPage(c: PageContext, api: Api): Response | Promise<Response> {
  const { problem, requestId } = c.var.context;
  const status = c.res.status as ContentfulStatusCode;
  const wait = c.res.headers.get("Retry-After");
  return c.html(
    <Layout site={api.title} title={problem?.type.title ?? "That did not work"} narrow>
      <div class="card">
        <p>{problem?.details.detail ?? REFUSALS[status] ?? "The request could not be read."}</p>
        {wait && <p>Try again in {wait} s.</p>}
        <p class="hint">
          If you ask for help, quote <code>{requestId}</code>.
        </p>
      </div>
    </Layout>,
    status,
  );
}
