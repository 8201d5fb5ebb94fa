import { capitalize } from "es-toolkit/string";
import type { Api } from "../../core/api.ts";
import { describeOperation, jsonSchemaOf } from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { problemsOf } from "../../core/operations/problems.ts";
import { Badge } from "../../pages/layout.tsx";
import { pathOfOperation } from "../links.ts";
import { ErrorList } from "./errors.tsx";
import { Frame, Prose } from "./frame.tsx";
import { RequestForm } from "./request-form.tsx";
import { Members } from "./schema.tsx";

export function referencePage(api: Api): string {
  const groups = Map.groupBy(api.operations, ({ path }) => path.split("/")[1] || "/");
  const webhooks = api.resources.flatMap((resource) => resource.webhooks?.(api) ?? []);
  return String(
    <Frame api={api} title="Reference" section="/docs">
      <p class="lead">
        Open an operation to read about it and try it. Agents start at{" "}
        <a href="/llms.txt">/llms.txt</a> or <a href="/openapi.json">/openapi.json</a>.
      </p>
      <div class="columns">
        <div>
          {[...groups].map(([name, operations]) => (
            <section>
              <h2>{capitalize(name)}</h2>
              <ul class="card rows">
                {operations.map((operation) => (
                  <li>
                    <a href={pathOfOperation(operation)}>{operation.summary}</a>
                    <span class="hint">{operation.route}</span>
                  </li>
                ))}
              </ul>
            </section>
          ))}
        </div>
        <div>
          <h2>An agent's usual task</h2>
          <ol class="card steps">
            {api.walkthrough.map((step) => (
              <li>
                <Prose text={step} />
              </li>
            ))}
          </ol>
          {webhooks.map(({ summary, description, headers, body }) => (
            <section>
              <h2>Webhook: {summary}</h2>
              <div class="card">
                <p>
                  <Prose text={description} />
                </p>
                <details>
                  <summary>Headers and body</summary>
                  {Object.entries(headers).map(([name, about]) => (
                    <p>
                      <code>{name}</code> <Prose text={about} />
                    </p>
                  ))}
                  <Members schema={jsonSchemaOf(body, "output")} />
                </details>
              </div>
            </section>
          ))}
        </div>
      </div>
    </Frame>,
  );
}

export function operationPage(api: Api, operation: Operation): string {
  const { id, route, summary, kind, status, output, consequence } = operation;
  return String(
    <Frame api={api} title={summary} section="/docs">
      <p>
        <code>{route}</code> <code>{id}</code>{" "}
        {consequence === "spends" && <Badge tone="warn">Spends money</Badge>}
        {consequence === "irreversible" && <Badge tone="bad">Cannot be undone</Badge>}
      </p>
      <p class="lead">
        <Prose text={describeOperation(operation)} />
      </p>
      <div class="columns">
        <section>
          <h2>Request</h2>
          <RequestForm operation={operation} />
        </section>
        <section>
          <h2>Answer</h2>
          <div id="answer" tabindex={-1} />
          <div class="card">
            <p>
              A success has the status {status}.{" "}
              {kind === "list" ? (
                <Prose text="Send `meta.next_cursor` as `cursor` for the next page. Each entry of `data` has:" />
              ) : (
                <Prose text="Its `data` has:" />
              )}
            </p>
            <Members schema={jsonSchemaOf(output, "output")} />
          </div>
        </section>
      </div>
      <details>
        <summary>The errors that it can answer with</summary>
        <ErrorList problems={problemsOf(operation)} />
      </details>
    </Frame>,
  );
}
