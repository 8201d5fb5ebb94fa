import type { Child } from "hono/jsx";
import type { Api } from "../../core/api.ts";
import type { RequestContext } from "../../core/context.ts";
import type { Problem } from "../../core/problems/problem.ts";
import { pathOfError } from "../problems.ts";
import { Frame } from "./frame.tsx";
import { WaysOn } from "./home.tsx";

/** A problem's own words are for a program that meant to call the API. A person did not. */
function wordsFor({ type }: Problem, path: string, origin: string): [string, Child] {
  if (path === "/mcp") {
    return [
      "This address is for assistants",
      <>
        To connect one, add <code>{origin}/mcp</code> in its settings as an MCP server. It will ask
        you to sign in, or for an API key.
      </>,
    ];
  }
  if (type.status === 404)
    return ["There is no page here", "Check the address for a typing error."];
  return [
    "This address is for programs",
    "It is part of the API, and has no page to show. You can try it from the reference.",
  ];
}

export function deadEndPage(
  api: Api,
  problem: Problem,
  path: string,
  { origin, requestId }: RequestContext,
): string {
  const [title, text] = wordsFor(problem, path, origin);
  return String(
    <Frame api={api} title={title} narrow>
      <div class="card">
        <p>{text}</p>
        <WaysOn api={api} />
      </div>
      <p class="hint">
        {problem.type.status} <a href={pathOfError(problem.type)}>{problem.type.title}</a>. If you
        ask for help, quote <code>{requestId}</code>
      </p>
    </Frame>,
  );
}
