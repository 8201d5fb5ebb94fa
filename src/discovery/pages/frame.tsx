import type { FC, PropsWithChildren } from "hono/jsx";
import type { Api } from "../../core/api.ts";
import { Layout } from "../../pages/layout.tsx";
import { hasConsole } from "../links.ts";

interface FrameProps {
  api: Api;
  title: string;
  /** The path of the header's link that leads here. */
  section?: string;
  narrow?: boolean;
}

/** The shared layout, with links between the pages that need no key. */
export const Frame: FC<PropsWithChildren<FrameProps>> = ({ api, section, children, ...rest }) => {
  const links = { "/": "Home", "/docs": "Reference", "/errors": "Errors" };
  const nav = Object.entries({ ...links, ...(hasConsole(api) && { "/console": "Console" }) }).map(
    ([path, label]) => (
      <a href={path} aria-current={path === section ? "page" : undefined}>
        {label}
      </a>
    ),
  );
  return (
    <Layout site={api.title} nav={nav} {...rest}>
      {children}
    </Layout>
  );
};

/** Shows the `code` spans of a sentence that was written for the spec. */
export const Prose: FC<{ text?: string }> = ({ text = "" }) => (
  <>{text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>
);
