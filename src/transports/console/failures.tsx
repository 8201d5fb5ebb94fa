// What a page says when a call fails.

import type { FC } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Problem } from "#core";
import { Notice } from "../../pages/layout.tsx";
import { HOME } from "./addresses.ts";
import { Frame } from "./frame.tsx";
import type { Page } from "./site-map.ts";
import type { Reply, Visit } from "./visit.ts";
import { problemInWords } from "./wording.ts";

export const NotHere: FC<{ visit: Visit; title: string }> = ({ visit, title }) => (
  <Frame visit={visit} title={title}>
    <p class="card empty">
      Check the address, sign in with another key, or <a href={HOME}>start from the home page</a>.
    </p>
  </Frame>
);

export const Failure: FC<{ visit: Visit; problem: Problem }> = ({ visit, problem }) => (
  <Notice tone="bad">
    {problemInWords(visit, problem)} <Advice visit={visit} problem={problem} />
  </Notice>
);

/** What to do about a failure that the person did not cause. */
export const Advice: FC<{ visit: Visit; problem: Problem }> = ({ visit, problem: { type } }) => (
  <>
    {type.recovery === "wait" && "Try again in a moment. "}
    {type.status >= 500 && (
      <>
        If you ask for help, quote <code>{visit.c.var.context.requestId}</code>.
      </>
    )}
  </>
);

export const statusCode = ({ status }: Reply<unknown>): ContentfulStatusCode =>
  status as ContentfulStatusCode;

/** For a page whose record could not be read. */
export function failedPage(visit: Visit, page: Page, reply: Reply): Response | Promise<Response> {
  if (!reply.problem || [404, 422].includes(reply.status)) {
    return visit.c.html(<NotHere visit={visit} title={`${page.label} not found`} />, 404);
  }
  return visit.c.html(
    <Frame visit={visit} page={page} title="That did not work">
      <Failure visit={visit} problem={reply.problem} />
    </Frame>,
    statusCode(reply),
  );
}
