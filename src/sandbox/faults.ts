import QuickLRU from "quick-lru";
import type { Interceptor } from "../core/api.ts";
import type { RequestContext } from "../core/context.ts";
import type { Operation } from "../core/operations/operation.ts";
import { exampleOf, problemsOf } from "../core/operations/problems.ts";
import { serviceUnavailable } from "../core/problems/catalogue.ts";

/** In memory, which is enough: `wrangler dev` runs one isolate. */
const armed = new QuickLRU<string, { fault: string; times: number }>({ maxSize: 1000 });

/** The requests whose answer a make-believe proxy is to replace. */
export const garbled = new WeakSet<RequestContext>();

export function faultsOf(operation: Operation): string[] {
  const codes = problemsOf(operation).map(({ type }) => type.code);
  return [...codes, ...(operation.kind === "write" ? ["lost_response"] : []), "malformed_response"];
}

/** A public operation has no caller, so its fault meets anyone. */
export function arm(
  keyId: string | undefined,
  operationId: string,
  fault: string,
  times: number,
): void {
  armed.set(`${keyId} ${operationId}`, { fault, times });
}

export const meetArmedFault: Interceptor = async ({ operation, caller, context }, proceed) => {
  const plan = armed.get(`${caller?.keyId} ${operation.id}`);
  if (!plan?.times) return proceed();
  plan.times--;

  if (plan.fault === "lost_response") {
    await proceed().catch((refusal: unknown) => {
      // Nothing was committed, so there is no answer to lose yet.
      plan.times++;
      throw refusal;
    });
    context.outcome = "unknown";
  }
  if (plan.fault === "malformed_response") garbled.add(context);
  throw exampleOf(operation, plan.fault) ?? serviceUnavailable;
};
