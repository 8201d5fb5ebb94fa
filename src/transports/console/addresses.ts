// A page is at /console and its operation's path. A form is at /console/do/<operation>/<ids>.
import type { Action, Page, SiteMap } from "./site-map.ts";

export const HOME = "/console";

/** The query parameter with a form's idempotency key. */
export const FORM_KEY = "form";

type Query = Record<string, string> | URLSearchParams;

function address(steps: string[], query: Query = {}): string {
  const search = String(new URLSearchParams(query));
  return [HOME, ...steps.map(encodeURIComponent)].join("/") + (search && `?${search}`);
}

export function pageAddress(page: Page | undefined, ids: string[] = [], query?: Query): string {
  const left = [...ids];
  const steps = page?.steps.map((step) => (step === "*" ? (left.shift() ?? "") : step));
  return address(steps ?? [], query);
}

export const actionAddress = ({ operation }: Action, ids: string[], query?: Query): string =>
  address(["do", operation.id, ...ids], query);

/** `ids` are those of the list that the record is in. */
export const idsOfRecord = (page: Page, ids: string[], id: unknown): string[] =>
  [...ids, String(id)].slice(-page.idCount);

export function placeAt(
  path: string,
  { pages, actions }: SiteMap,
): { page?: Page; action?: Action; ids: string[] } {
  const steps = path
    .slice(HOME.length)
    .split("/")
    .filter(Boolean)
    // Unlike decodeURIComponent, this never throws.
    .map((step) => new URLSearchParams(`step=${step}`).get("step") ?? "");

  const [first, operationId, ...ids] = steps;
  const action = actions.find(({ operation }) => first === "do" && operation.id === operationId);
  if (action && ids.length === (action.page?.idCount ?? 0)) return { action, ids };

  const [page] = pages
    .filter((each) => each.steps.length === steps.length)
    .filter((each) => each.steps.every((step, at) => step === "*" || step === steps[at]))
    .sort((a, b) => a.idCount - b.idCount);
  return { page, ids: steps.filter((_, at) => page?.steps[at] === "*") };
}
