// Descriptions and errors are written for an agent. This says them to a person.
import { lowerFirst, upperFirst } from "es-toolkit/string";
import type { Problem } from "#core";
import type { FieldError } from "../../core/problems/problem.ts";
import { labelOf } from "./labels.ts";
import { moneyIn, shortId } from "./records.ts";
import { type Shape, shapeAt } from "./shape.ts";
import type { Visit } from "./visit.ts";

const ID = /\b[a-z]+_[0-9a-f]{32}\b|\b[0-9a-f]{8}-[0-9a-f-]{27}\b/g;

/** Puts labels for field names, summaries for operation ids, and money for minor units. */
function reword(visit: Visit, text: string, input?: Shape): string {
  const money = moneyIn(visit);
  const priced = text.includes(" (minor units)")
    ? text.replace(" (minor units)", "").replace(/\b\d+\b/g, (amount) => money(Number(amount)))
    : text;
  const summaryOf = (id: string): string | undefined =>
    visit.api.operations.find((operation) => operation.id === id)?.summary;
  return upperFirst(
    priced
      .replace(/^'id' names no (.+) that this API key can see/, "there is no such $1")
      .replace(/^'id' names/, "this is")
      .replace(ID, shortId)
      .replace(/(?<!\w)['`]([\w.[\]]+)['`]/g, (_, path: string) => {
        const label = (input && shapeAt(input, path)?.label) ?? labelOf(path);
        return `“${label}”`;
      })
      .replace(/\b[a-z]+[A-Z]\w+/g, (id) => (summaryOf(id) ? `“${summaryOf(id)}”` : id)),
  );
}

/** The first sentence of a field's description, unless the label or the control says as much. */
export function helpFor(visit: Visit, shape: Shape): string | undefined {
  const [first = ""] = shape.description.split(/\.(?: |$)/);
  const help = first.replace(/, in minor units.*|: (one of |true or false).*/, "");
  const isIdle = shape.refers || shape.kind === "country" || shape.kind === "list";
  return isIdle || !help || help === shape.label ? undefined : `${reword(visit, help)}.`;
}

export const problemInWords = (visit: Visit, { details }: Problem, input?: Shape): string =>
  reword(visit, details.detail, input);

/** What the description of an action says that it does, after "Call this to …". */
export const purposeOf = (visit: Visit, description: string): string =>
  reword(
    visit,
    description
      .split(/(?<=\.) /)
      .filter(
        (sentence) => !/\bcall\b|'\w+'|\bnull\b|replay|\bfinal\b|returns|succeeds/i.test(sentence),
      )
      .filter((sentence) => !/\b[a-z]+[A-Z]|^If /.test(sentence))
      .join(" "),
  );

function ruleOf(visit: Visit, shape: Shape, code: string): string | undefined {
  const { kind, min, max } = shape;
  const write = kind === "money" ? moneyIn(visit) : (n: number) => n.toLocaleString(visit.locale);
  const isChosen = shape.refers || ["choice", "country", "flag", "list"].includes(kind);
  if (code === "required") return isChosen ? "Choose at least one." : "Fill this in.";
  if (kind === "list") return code === "too_small" ? "Choose at least one." : undefined;
  if (isChosen) return "Choose one from the list.";
  if (kind === "text") return code === "too_large" ? `Use at most ${max} characters.` : undefined;
  if (!["integer", "number", "money"].includes(kind)) return undefined;
  if (code === "too_small" && Number.isFinite(min)) return `The least is ${write(min)}.`;
  if (code === "too_large" && Number.isFinite(max)) return `The most is ${write(max)}.`;
  return kind === "integer"
    ? "Enter a whole number, in digits alone."
    : "Enter a number, such as 2.5.";
}

export function errorInWords(visit: Visit, error: FieldError, input: Shape): string {
  const { field, code, message } = error;
  const shape = shapeAt(input, field);
  // The schema's own errors end with the field's description, which the form shows already.
  const complaint = message.replace(shape?.description ?? "", "").trim();
  const isPlain = / (is (required|missing|too \w+|not a whole number)|must be a JSON \w+)\.$/;
  const rule =
    shape && isPlain.test(complaint) && ruleOf(visit, shape, code.split("_conditional")[0] ?? "");
  if (rule) return rule.replace("at least one", shape.kind === "list" ? "$&" : "one");
  return reword(
    visit,
    complaint.replace(`'${field}' `, shape && field !== "id" ? "this " : "$&"),
    input,
  );
}

export const inSentence = (label: string): string =>
  /^.[A-Z]/.test(label) ? label : lowerFirst(label);
