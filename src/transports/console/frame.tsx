// What is around every page: the navigation and the heading.
import type { Child, FC, PropsWithChildren } from "hono/jsx";
import { Layout, Notice } from "../../pages/layout.tsx";
import { SignOut } from "../../sign-in/pages.tsx";
import { HOME, pageAddress } from "./addresses.ts";
import { ownIdsOf } from "./records.ts";
import { type ConsoleRequest, may } from "./request.ts";
import type { Page } from "./site-map.ts";

export interface Link {
  label: string;
  address: string;
}

/** Later resources build on earlier ones, so they are the daily work, and come first. */
export function menuOf(request: ConsoleRequest): (Link & { page: Page; ids: string[] })[] {
  const { resources } = request.api;
  const rank = ({ operation, isList }: Page): number => {
    const at = resources.findIndex(({ operations }) => operations?.includes(operation));
    const isSystem = at < 0 || at === resources.length - 1;
    if (!isList) return operation.scopes.length > 0 ? 1 : 2;
    return isSystem ? 0 : -1 - at;
  };
  return request.site.pages
    .filter(({ list, parent }) => !list && !(parent?.list && may(request, parent.list)))
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((page) => {
      const ids = ownIdsOf(request, page);
      return ids ? { page, ids, label: page.label, address: pageAddress(page, ids) } : [];
    });
}

const Menu: FC<{ request: ConsoleRequest; page?: Page }> = ({ request, page }) => {
  const menu = menuOf(request);
  let section = page;
  while (section && !menu.some((entry) => entry.page === section)) {
    section = section.list ?? section.parent;
  }
  return (
    <>
      <a href={HOME} aria-current={request.c.req.path === HOME ? "page" : undefined}>
        Home
      </a>
      {menu.map((entry) => (
        <a href={entry.address} aria-current={entry.page === section ? "page" : undefined}>
          {entry.label}
        </a>
      ))}
      <SignOut keyName={request.keyName} next={HOME} />
    </>
  );
};

/** Says what the form that led here has done. */
const Done: FC<{ request: ConsoleRequest }> = ({ request: { c, site } }) => {
  const { done, repeated } = c.req.query();
  const action = site.actions.find(({ operation }) => operation.id === (done ?? repeated));
  if (!action) return null;
  return (
    <Notice tone="good">
      <strong>Done:</strong> {action.operation.summary}.
      {repeated && " The same form came twice, and counted once."}
    </Notice>
  );
};

interface FrameProps {
  request: ConsoleRequest;
  title: string;
  page?: Page;
  back?: Link;
  about?: string;
  status?: Child;
  buttons?: Child;
}

export const Frame: FC<PropsWithChildren<FrameProps>> = (props) => {
  const { request, title, page, back, about, status, buttons, children } = props;
  const heading = (
    <div class="heading">
      {back && (
        <a class="back" href={back.address}>
          {back.label}
        </a>
      )}
      <div class="title">
        <h1>{title}</h1>
        {status}
      </div>
      {buttons}
    </div>
  );
  return (
    <Layout
      site={request.api.title}
      title={title}
      nav={<Menu request={request} page={page} />}
      heading={heading}
    >
      <Done request={request} />
      {about && <p class="muted">{about}</p>}
      {children}
    </Layout>
  );
};
