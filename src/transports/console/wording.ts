// Descriptions and errors are written for an agent. This says them to a person.
import { lowerFirst, upperFirst } from "es-toolkit/string";
import type { Problem } from "#core";
import type { FieldError } from "../../core/problems/problem.ts";
import { labelOf } from "./labels.ts";
import { moneyIn } from "./records.ts";
import type { ConsoleRequest } from "./request.ts";
import { type Shape, shapeAt } from "./shape.ts";

/** Puts labels for field names, summaries for operation ids, and money for minor units. */
function reword(request: ConsoleRequest, text: string, input?: Shape): string {
  const money = moneyIn(request);
  const priced = text.includes(" (minor units)")
    ? text.replace(" (minor units)", "").replace(/\b\d+\b/g, (amount) => money(Number(amount)))
    : text;
  const summaryOf = (id: string): string | undefined =>
    request.api.operations.find((operation) => operation.id === id)?.summary;
  return upperFirst(
    priced
      .replace(/^'id' names no (.+) that this API key can see/, "there is no such $1")
      .replace(/^'id' names/, "this is")
      .replace(/(?<!\w)['`]([\w.[\]]+)['`]/g, (_, path: string) => {
        const label = (input && shapeAt(input, path)?.label) ?? labelOf(path);
        return `“${label}”`;
      })
      .replace(/\b[a-z]+[A-Z]\w+/g, (id) => (summaryOf(id) ? `“${summaryOf(id)}”` : id)),
  );
}

const sentencesOf = (text: string): string[] => text.split(/(?<=\.) /);

/** What the field helpers add to a description, and the control makes plain. */
const FORMALITIES =
  /, in minor units[^.]*|: (one of |true or false).*|(Text of|A whole number|An RFC 3339) .*/g;

/** The first sentence of a field's description that says more than its label would. */
export function helpFor(request: ConsoleRequest, shape: Shape): string | undefined {
  const { refers, kind, description } = shape;
  if (shape.help !== undefined) return shape.help;
  if (refers || kind === "country" || kind === "list") return undefined;
  const sentences = sentencesOf(description.replace(FORMALITIES, "").trim());
  const help = sentences.find((sentence) => sentence.split(" ").length > 3);
  return help && reword(request, help.replace(/\.?$/, "."));
}

export const problemInWords = (
  request: ConsoleRequest,
  { details }: Problem,
  input?: Shape,
): string => reword(request, details.detail, input);

/** Marks a sentence that tells a program how to call, or names a field or an operation. */
const FOR_AGENTS = /\b([Cc]all|null|replay|returns|succeeds|final|[a-z]+[A-Z]\w+)\b|'\w+'/;

/** What an action's description says that a person would want to know. */
export const purposeOf = (description: string): string =>
  sentencesOf(description)
    .filter((sentence) => !FOR_AGENTS.test(sentence))
    .join(" ");

/** The commonest faults, said by what would be right. */
function ruleOf(
  request: ConsoleRequest,
  { kind, min, max, refers }: Shape,
  says: string,
): string | undefined {
  const write =
    kind === "money" ? moneyIn(request) : (n: number) => n.toLocaleString(request.locale);
  const isMissing = /^is (required|missing)/.test(says);
  if (kind === "list")
    return isMissing || says === "is too short." ? "Choose at least one." : undefined;
  if (isMissing)
    return refers || /choice|country|flag/.test(kind) ? "Choose one." : "Fill this in.";
  if (says === "is too long.") return `Use at most ${max} characters.`;
  if (says === "is too small.") return `The least is ${write(min)}.`;
  if (says === "is too large.") return `The most is ${write(max)}.`;
  if (!/^(is not a whole|must be a JSON) number/.test(says)) return undefined;
  return kind === "integer"
    ? "Enter a whole number, in digits alone."
    : "Enter a number, such as 2.5.";
}

/** For a message that stands beside its field. */
export function errorInWords(
  request: ConsoleRequest,
  { field, message }: FieldError,
  input: Shape,
): string {
  const shape = shapeAt(input, field);
  // The schema's own errors end with the field's description, which the form shows already.
  const complaint = message.replace(shape?.description ?? "", "").trim();
  const subject = `'${field}' `;
  if (!shape || !complaint.startsWith(subject)) return reword(request, complaint, input);
  const says = complaint.slice(subject.length);
  return ruleOf(request, shape, says) ?? reword(request, `this ${says}`, input);
}

export const inSentence = (label: string): string =>
  /^.[A-Z]/.test(label) ? label : lowerFirst(label);
