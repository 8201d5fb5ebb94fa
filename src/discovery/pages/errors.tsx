import type { FC } from "hono/jsx";
import type { Api } from "../../core/api.ts";
import type { Problem, ProblemType, Recovery } from "../../core/problems/problem.ts";
import { Badge, type Tone } from "../../pages/layout.tsx";
import { pathOfOperation } from "../links.ts";
import { casesOf, pathOfError, RETRY_ADVICE, type Site, usageOf } from "../problems.ts";
import { Frame, Prose } from "./frame.tsx";

const RECOVERIES: Record<Recovery, { label: string; tone: Tone }> = {
  change: { label: "Change the request", tone: "info" },
  wait: { label: "Wait and retry", tone: "good" },
  "retry-once": { label: "Retry once", tone: "good" },
  human: { label: "Ask a person", tone: "warn" },
};

const RecoveryBadge: FC<{ type: ProblemType }> = ({ type: { recovery } }) => (
  <Badge tone={RECOVERIES[recovery].tone}>{RECOVERIES[recovery].label}</Badge>
);

export const ErrorList: FC<{ problems: Problem[] }> = ({ problems }) => (
  <ul class="card rows">
    {problems.map(({ type }) => (
      <li>
        <span>
          <span class="muted">{type.status}</span> <a href={pathOfError(type)}>{type.code}</a>
        </span>
        <span>
          <Prose text={type.meaning} /> <RecoveryBadge type={type} />
        </span>
      </li>
    ))}
  </ul>
);

export const errorsPage = (api: Api, problems: Problem[]): string =>
  String(
    <Frame api={api} title="Errors" section="/errors">
      <p class="lead">
        Every failure says whether to retry it, to change the request, or to stop and ask a person.
      </p>
      <ErrorList problems={problems} />
    </Frame>,
  );

/** The problem's `type` is a link, which may wrap after a slash. */
const Example: FC<{ example: object; url: string }> = ({ example, url }) => {
  const [before, after] = JSON.stringify(example, null, 2).split(url);
  const link = <a href={url}>{url.split(/(?<=\/)/).map((part) => [part, <wbr />])}</a>;
  return <pre class="card">{after ? [before, link, after] : before}</pre>;
};

export function errorPage(problem: Problem, site: Site): string {
  const { type } = problem;
  const { operations, example } = usageOf(problem, site);
  const [users, all] = [operations.length, site.api.operations.length];
  return String(
    <Frame api={site.api} title={type.title} section="/errors">
      <p>
        <code>{type.status}</code> <code>{type.code}</code> <RecoveryBadge type={type} />
      </p>
      <p class="lead">
        <Prose text={type.meaning} />
      </p>
      <div class="columns">
        <section>
          <h2>What to do</h2>
          <p>
            <Prose text={RETRY_ADVICE[type.recovery]} />
          </p>
          <ul class="card rows">
            {casesOf(type, site.api).map(({ detail, advice }) => (
              <li>
                <div>
                  <div class="hint">For example: {detail}</div>
                  <strong>{advice}</strong>
                </div>
              </li>
            ))}
          </ul>
          <h2>Where it comes from</h2>
          <p class="actions">
            {users === 0 || users === all
              ? "Any part of the API can answer with it."
              : operations.map((id) => <a href={pathOfOperation({ id })}>{id}</a>)}
          </p>
        </section>
        <section>
          <h2>An example answer</h2>
          <Example example={example} url={site.origin + pathOfError(type)} />
        </section>
      </div>
    </Frame>,
  );
}
