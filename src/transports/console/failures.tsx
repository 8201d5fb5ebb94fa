// What a page says when a call fails.

import type { FC } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Problem } from "#core";
import { Notice } from "../../pages/layout.tsx";
import { SignOut } from "../../sign-in/pages.tsx";
import { HOME } from "./addresses.ts";
import { Frame } from "./frame.tsx";
import { withLinks } from "./mentions.tsx";
import type { Page } from "./site-map.ts";
import type { Reply, Visit } from "./visit.ts";
import { problemInWords } from "./wording.ts";

/** The same for a record that does not exist as for one that this key may not see. */
export const NotHere: FC<{ visit: Visit; title: string }> = ({ visit, title }) => (
  <Frame visit={visit} title={title}>
    <div class="card">
      <p>
        Either the address is wrong, or this page is not for the key that you signed in with. If you
        were sent this link, sign out and then sign in with another key: you will come back here.
      </p>
      <SignOut keyName={visit.keyName} next={new URL(visit.c.req.url).pathname} />
    </div>
    <a href={HOME}>Start from the home page</a>
  </Frame>
);

export const Failure: FC<{ visit: Visit; problem: Problem }> = ({ visit, problem }) => (
  <Notice tone="bad">
    {withLinks(visit, problemInWords(visit, problem))} <Advice visit={visit} problem={problem} />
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
