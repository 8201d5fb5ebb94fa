import { uniqBy } from "es-toolkit/array";
import type { FC } from "hono/jsx";
import type { JsonSchema } from "../../core/operations/describe.ts";
import { Prose } from "./frame.tsx";

const formsOf = (schema: JsonSchema): JsonSchema[] =>
  (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];

const entryOf = ({ items }: JsonSchema): JsonSchema | undefined => items as JsonSchema | undefined;

/** Such as "integer", "list of object" or "day | month | null". */
export const typeOf = (schema: JsonSchema): string =>
  [...new Set(formsOf(schema).flatMap(namesOf))].join(" | ");

function namesOf(schema: JsonSchema): string[] {
  const entry = entryOf(schema);
  if (entry) return [`list of ${typeOf(entry)}`];
  return (schema.enum ?? [schema.const ?? schema.type ?? "any"]).flat().map(String);
}

interface Member {
  name: string;
  schema: JsonSchema;
  required: boolean;
}

/** Those of an object, or of a list's entries. Where forms share a name, the first is shown. */
export function membersOf(schema: JsonSchema): Member[] {
  const members = formsOf(schema).flatMap((form) => {
    const entry = entryOf(form);
    if (entry) return membersOf(entry);
    return Object.entries(form.properties ?? {}).map(([name, member]) => ({
      name,
      schema: member as JsonSchema,
      required: form.required?.includes(name) ?? false,
    }));
  });
  return uniqBy(members, ({ name }) => name);
}

/** Every member with its description, so that no unit is out of sight. */
export const Members: FC<{ schema: JsonSchema }> = ({ schema: parent }) => {
  const members = membersOf(parent);
  if (members.length === 0) return null;
  return (
    <ul class="members">
      {members.map(({ name, schema, required }) => (
        <li>
          <code>{name}</code>{" "}
          <span class="hint">
            {typeOf(schema)}
            {!required && ", optional"}
          </span>
          <div>
            <Prose text={schema.description ?? formsOf(schema)[0]?.description} />
          </div>
          <Members schema={schema} />
        </li>
      ))}
    </ul>
  );
};
