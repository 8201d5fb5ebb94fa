import type { FC } from "hono/jsx";
import type { Api } from "../../core/api.ts";
import { hasConsole, LINKS } from "../links.ts";
import { Frame } from "./frame.tsx";

/** Where a person can go from here. */
export const WaysOn: FC<{ api: Api }> = ({ api }) => (
  <p class="actions">
    <a class="button primary" href="/docs">
      Read the reference
    </a>
    {hasConsole(api) && (
      <a class="button" href="/console">
        Open the console
      </a>
    )}
  </p>
);

export const homePage = (api: Api): string =>
  String(
    <Frame api={api} title={api.title} section="/">
      <p class="lead">{api.summary}</p>
      <WaysOn api={api} />
      <h2>Addresses</h2>
      <ul class="card rows">
        {LINKS.map(({ path, about }) => (
          <li>
            <a href={path}>{path}</a>
            <span>{about}</span>
          </li>
        ))}
      </ul>
    </Frame>,
  );
