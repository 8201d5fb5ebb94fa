import { Field, Notice } from "../../pages/layout.tsx";
import { Details } from "./details.tsx";
import { Frame, type Link } from "./frame.tsx";
import type { ConsoleRequest, Reply } from "./request.ts";
import type { Action } from "./site-map.ts";
import { inSentence } from "./wording.ts";

/** A write's answer, where no other page would show all of it. */
export function resultPage(
  request: ConsoleRequest,
  { operation, output, page }: Action,
  { data = {}, revealed = [], replayed }: Reply,
  back: Link,
): Response | Promise<Response> {
  const secrets = output.members.filter(({ name }) => revealed.includes(name));
  const isKept = (name: string): boolean =>
    !page || page.output.members.some((each) => each.name === name);
  const lost = output.members.filter(
    ({ name }) => replayed && data[name] === null && !isKept(name),
  );
  return request.c.html(
    <Frame request={request} page={page} title={operation.summary} back={back}>
      <div class="column">
        <Notice tone="good">
          <strong>Done.</strong>
          {replayed && " The same form came twice, and counted once."}
        </Notice>
        {lost.map(({ label }) => (
          <Notice tone="warn">
            The {inSentence(label)} was shown the first time, and is not stored. If you do not have
            it, withdraw this one and make another.
          </Notice>
        ))}
        {secrets.map(({ name, label }) => (
          <div class="card">
            <Field
              name={name}
              label={label}
              hint="Copy it now, and keep it safe. It is not stored, so it cannot be shown later."
              control={(it) => (
                <textarea {...it} class="secret" readonly rows={2}>
                  {String(data[name])}
                </textarea>
              )}
            />
          </div>
        ))}
        <Details request={request} shape={output} record={data} without={revealed} />
        <a class="button" href={back.address}>
          Continue
        </a>
      </div>
    </Frame>,
  );
}
