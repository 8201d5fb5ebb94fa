// One record, in full.

import { isEmpty } from "es-toolkit/compat";
import type { FC } from "hono/jsx";
import { TITLES } from "./records.ts";
import type { ConsoleRequest, Data } from "./request.ts";
import type { Shape } from "./shape.ts";
import { columnOf, isSection, isTable, Table } from "./tables.tsx";
import { Members, show } from "./values.tsx";

interface DetailsProps {
  request: ConsoleRequest;
  shape: Shape;
  record: Data;
  /** Members that the page shows in another place. */
  without?: string[];
}

/** A card of the plain members, and one for each table or group. */
export const Details: FC<DetailsProps> = ({ request, shape, record, without = [] }) => {
  const props = { request, shape, record, value: record };
  if (shape.kind !== "group") return <div class="card">{show(props)}</div>;
  const members = shape.members.filter(
    ({ name, hidden }) => !hidden && !["id", "currency", ...without].includes(name),
  );
  // What was written for a person comes first.
  const plain = members
    .filter((member) => !isSection(member))
    .sort((a, b) => Number(b.name === "description") - Number(a.name === "description"));
  const sections = members.filter((each) => isSection(each) && !isEmpty(record[each.name]));
  return (
    <div class="details">
      {plain.length > 0 && (
        <div class="card">
          <Members {...props} members={plain} />
        </div>
      )}
      {sections
        .sort((a, b) => Number(isTable(a)) - Number(isTable(b)))
        .map((section) => (
          <section class={isTable(section) ? "card wide" : "card"}>
            <h2>{section.label}</h2>
            {isTable(section) ? (
              <Table
                label={section.label}
                rows={record[section.name] as Data[]}
                columns={(section.entry?.members ?? [])
                  .filter(({ hidden }) => !hidden)
                  .sort((a, b) => Number(TITLES.includes(b.name)) - Number(TITLES.includes(a.name)))
                  .map((member) => columnOf(request, member, member.name, record))}
              />
            ) : (
              <Members {...props} value={record[section.name]} members={section.members} />
            )}
          </section>
        ))}
    </div>
  );
};
