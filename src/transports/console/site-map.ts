// Which screens there are, worked out once from the operations' paths.
import { snakeCase } from "es-toolkit/string";
import type * as z from "zod";
import type { Api, ConsoleHints, Hints } from "#core";
import { oncePer } from "../../core/once.ts";
import { type Operation, ownFieldNames } from "../../core/operations/operation.ts";
import { labelOf } from "./labels.ts";
import { type Shape, shapeOf } from "./shape.ts";

interface Screen {
  operation: Operation;
  label: string;
  hints: Hints;
  input: Shape;
  output: Shape;
}

/** A list, one of its records, or a record that stands alone. */
export interface Page extends Screen {
  /** Its path, with * for each id. */
  steps: string[];
  idCount: number;
  isList: boolean;
  /** On a list, the page of each entry. Without a get operation, that page has the list's. */
  record?: Page;
  /** The way back from there. */
  list?: Page;
  /** The record that it is nested in. */
  parent?: Page;
}

/** A form: any operation that is no page. */
export interface Action extends Screen {
  /** Where it is offered, if not on the home page. */
  page?: Page;
  /** A read that takes the same input, and so can try the form out. */
  preview?: Screen;
}

export interface SiteMap {
  pages: Page[];
  actions: Action[];
  /** By the id of the list's operation. */
  lists: Map<string, Page>;
}

const stepsOf = ({ path }: Operation): string[] =>
  path
    .replace(/\{\w+\}/g, "*")
    .split("/")
    .slice(1);

const startsWith = (steps: string[], start: string[]): boolean =>
  start.every((step, at) => step === steps[at]);

/** The page with the longest path that `steps` starts with. */
const nearest = (pages: Page[], steps: string[]): Page | undefined =>
  pages
    .filter((page) => startsWith(steps, page.steps))
    .sort((a, b) => b.steps.length - a.steps.length)[0];

const nameOf = (operation: Operation): string =>
  stepsOf(operation).findLast((step) => step !== "*") ?? "";

/** One of its records, such as "api_key". */
export const nounOf = (operation: Operation): string =>
  snakeCase(String(operation.output.meta()?.id ?? nameOf(operation).replace(/s$/, "")));

/** /teams/{id}/members has its records at /members/{id}, if any operation does, or else below it. */
function recordStepsOf(list: Operation, operations: readonly Operation[]): string[] {
  const atTop = [nameOf(list), "*"];
  const isUsed = operations.some((operation) => startsWith(stepsOf(operation), atTop));
  return isUsed ? atTop : [...stepsOf(list), "*"];
}

/** The list that a field is an entry of, or holds an id from: room_id is from /rooms. */
function listFor(name: string, schema: z.ZodType, lists: Operation[]): string | undefined {
  const namesOf = (list: Operation): string[] => [nounOf(list), nameOf(list).replace(/s$/, "")];
  const refersTo = (list: Operation): boolean =>
    schema.def === list.output.def ||
    namesOf(list).some((noun) => new RegExp(`(^|_)${RegExp.escape(noun)}_ids?$`).test(name));
  const source = /\bfrom (list\w+)/.exec(schema.description ?? "")?.[1];
  return (lists.find(refersTo) ?? lists.find(({ id }) => id === source))?.id;
}

export const siteMapOf = oncePer((api: Api): SiteMap => {
  const operations = api.operations.filter(({ httpOnly, deprecated }) => !httpOnly && !deprecated);
  const hints: ConsoleHints = Object.assign({}, ...api.resources.map((each) => each.hints));
  const listings = operations.filter(({ kind }) => kind === "list");

  function screenOf(operation: Operation, label: string, own = hints[operation.id] ?? {}): Screen {
    const sources = {
      hints: own.fields,
      listFor: (name: string, schema: z.ZodType) => listFor(name, schema, listings),
    };
    const [input, output] = [shapeOf(operation.input, sources), shapeOf(operation.output, sources)];
    return { operation, label: own.label ?? label, hints: own, input, output };
  }
  function pageOf(operation: Operation, steps = stepsOf(operation), list?: Page): Page {
    const screen = list
      ? screenOf(operation, labelOf(nounOf(list.operation)), { ...list.hints, label: undefined })
      : screenOf(operation, labelOf(nameOf(operation)));
    const idCount = steps.filter((step) => step === "*").length;
    return { ...screen, steps, idCount, list, isList: !list && operation.kind === "list" };
  }

  const gets = operations.filter(
    (each) => each.kind === "read" && each.method === "GET" && ownFieldNames(each).length === 0,
  );
  const lists = listings.map((operation) => pageOf(operation));
  const records = lists.map((list) => {
    const steps = recordStepsOf(list.operation, operations);
    const get = gets.find((operation) => String(stepsOf(operation)) === String(steps));
    list.record = pageOf(get ?? list.operation, steps, list);
    return list.record;
  });
  const lone = gets.filter((get) => !records.some(({ operation }) => operation === get));
  const pages = [...lists, ...records, ...lone.map((operation) => pageOf(operation))];
  for (const page of pages) {
    const above = pages.filter(({ isList, steps }) => !isList && steps.length < page.steps.length);
    if (!page.list) page.parent = nearest(above, page.steps);
  }

  const forms = operations.filter((each) => !pages.some(({ operation }) => operation === each));
  const previews = (read: Operation, write: Operation): boolean =>
    read.kind === "read" && write.kind === "write" && read.input === write.input;
  const actions = forms
    .filter((read) => !forms.some((write) => previews(read, write)))
    .map((operation) => {
      const preview = forms.find((read) => previews(read, operation));
      const page = nearest(pages, stepsOf(operation));
      const answers = { ...page?.hints, label: hints[preview?.id ?? ""]?.label };
      return {
        ...screenOf(operation, operation.method === "PATCH" ? "Edit" : operation.summary),
        page,
        preview: preview && screenOf(preview, preview.summary, answers),
      };
    });
  return { pages, actions, lists: new Map(lists.map((list) => [list.operation.id, list])) };
});
