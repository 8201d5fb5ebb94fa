// The form that tries an operation. public/docs.js sends it, by its data attributes.
import type { FC } from "hono/jsx";
import { type JsonSchema, jsonSchemaOf } from "../../core/operations/describe.ts";
import type { Operation } from "../../core/operations/operation.ts";
import { Field } from "../../pages/layout.tsx";
import { Prose } from "./frame.tsx";
import { Members, membersOf, typeOf } from "./schema.tsx";

interface InputProps {
  name: string;
  schema: JsonSchema;
  required: boolean;
  operation: Operation;
}

/** It starts empty, so that nothing is stored that the person did not choose. */
const Input: FC<InputProps> = ({ name, schema, required, operation }) => {
  const isText = schema.type === "string";
  const example = operation.example?.[name];
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  const attributes = {
    "data-field": name,
    "data-json": isText ? undefined : "",
    "data-example": isText ? example : JSON.stringify(example),
    // The API explains any other field that is missing, but without this one there is no address.
    required: operation.pathFields.includes(name),
    spellcheck: false,
  };
  const isJson = schema.type === "object" || schema.type === "array";
  const hint = (
    <>
      <Prose text={schema.description} /> {isJson && `Write it as JSON: ${typeOf(schema)}.`}
    </>
  );
  return (
    <>
      <Field
        name={`field-${name}`}
        label={required ? `${name} (required)` : name}
        hint={hint}
        control={(control) =>
          choices ? (
            <select {...control} {...attributes}>
              <option value="">Left out</option>
              {choices.map((choice) => (
                <option>{String(choice)}</option>
              ))}
            </select>
          ) : isJson ? (
            <textarea {...control} {...attributes} rows={2} />
          ) : (
            <input {...control} {...attributes} autocapitalize="none" />
          )
        }
      />
      <Members schema={schema} />
    </>
  );
};

export const RequestForm: FC<{ operation: Operation }> = ({ operation }) => {
  const { route, kind, isPublic, scopes, example, input } = operation;
  const isWrite = kind === "write";
  const needs = scopes.length > 0 ? `It needs ${scopes.join(" or ")}.` : "Any key will do.";
  return (
    <div class="card" id="request" data-route={route} data-write={isWrite ? "" : undefined}>
      <div class="notice warn" id="doubt" role="status" hidden>
        <p>
          This request may or may not have been applied. Send it again to find out. It has the same
          idempotency key, so it cannot happen twice.
        </p>
        <button type="button" class="link" id="forget">
          Forget it, and start another request
        </button>
      </div>
      <form autocomplete="off">
        {!isPublic && (
          <Field
            name="api-key"
            label="API key"
            hint={`${needs} This tab keeps it until you empty the field or close the tab.`}
            control={(control) => (
              <input
                {...control}
                type="password"
                required
                pattern="\s*[!-~]+\s*"
                title="Paste the key alone."
              />
            )}
          />
        )}
        <fieldset id="fields">
          {membersOf(jsonSchemaOf(input, "input")).map((member) => (
            <Input {...member} operation={operation} />
          ))}
        </fieldset>
        {isWrite && (
          <p class="hint">
            This changes real data. The page adds the <code>idempotency_key</code> that a write
            needs, and keeps it until the outcome is known.
          </p>
        )}
        <div class="actions">
          <button type="submit" class="primary" id="send" disabled>
            Send
          </button>
          {example && (
            <button type="button" id="example">
              Fill in the example
            </button>
          )}
        </div>
        <noscript>Sending a request from this page needs JavaScript.</noscript>
      </form>
      <script type="module" src="/docs.js" />
    </div>
  );
};
