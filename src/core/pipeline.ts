import { announceKeyChange, authenticate, countPublicCall } from "./access/authenticate.ts";
import { type Grant, GrantChanged, holdsScope, refusalOf } from "./access/grant.ts";
import { unknownKey } from "./access/problems.ts";
import { mustBeDeclared } from "./access/scopes.ts";
import { type Answer, failure, success } from "./answer.ts";
import type { Api } from "./api.ts";
import type { RequestContext } from "./context.ts";
import { deprecationHeaders, operationSunset } from "./operations/deprecation.ts";
import { fillPath, type Operation, type Result } from "./operations/operation.ts";
import { parseInput, type RawInput } from "./operations/parse-input.ts";
import { exampleOf } from "./operations/problems.ts";
import { maintenance, resourceBusy, serviceUnavailable } from "./problems/catalogue.ts";
import { Problem, safeText } from "./problems/problem.ts";
import { withReruns } from "./sql/rerun.ts";

/** A request for an operation, as a transport hands it over. */
interface Incoming {
  operation: Operation;
  /** From `identify`. */
  caller: Promise<Grant | undefined>;
  /** Unchecked values for the path's fields, to show in a problem's `instance`. */
  pathFields: Record<string, unknown>;
  /** Not called until the caller is known to be allowed. */
  read(): Promise<RawInput> | RawInput;
}

/** Counts a call against its rate limit, and finds who makes it. A public call has no caller. */
export const identify = (
  { id, isPublic, scopes, rateLimit }: Operation,
  context: RequestContext,
): Promise<Grant | undefined> =>
  isPublic
    ? countPublicCall(context, rateLimit && { ...rateLimit, name: id })
    : authenticate(context, { scopes });

/** Every call takes this one path, over any transport. It never throws. */
export async function perform(
  api: Api,
  incoming: Incoming,
  context: RequestContext,
): Promise<Answer> {
  const { operation, pathFields } = incoming;
  context.log.operation = operation.id;
  if (operation.deprecated) {
    context.log.deprecated = true;
    Object.assign(context.headers, deprecationHeaders(operation.deprecated));
  }
  try {
    const caller = await incoming.caller;
    const proceed = (): Promise<Result> => checkAndRun(incoming, caller, context);
    const result = await (api.intercept?.({ operation, caller, context }, proceed) ?? proceed());
    return success(result, context, operation);
  } catch (thrown) {
    const instance = fillPath(operation.path, (field) => {
      const value = pathFields[field];
      return typeof value === "string" ? safeText(value) : "_";
    });
    const target = { method: operation.method, instance, operation };
    return failure(onlyDeclared(thrown, operation), context, target);
  }
}

async function checkAndRun(
  { operation, read }: Incoming,
  identified: Grant | undefined,
  context: RequestContext,
): Promise<Result> {
  const { deprecated, kind, worksInMaintenance } = operation;
  const { env, settings, origin } = context;
  if (deprecated && Date.parse(deprecated.sunset) <= Date.now()) throw operationSunset(deprecated);
  authorize(identified, operation);
  if (kind === "write" && settings.MAINTENANCE && !worksInMaintenance) throw maintenance;
  const { input, idempotency } = parseInput(operation, await read());

  let caller = identified;
  function hasScope(scope: string): boolean {
    mustBeDeclared([scope], operation.id, context.declaredScopes);
    return caller !== undefined && holdsScope(caller, [scope]);
  }
  return withReruns(
    context,
    kind === "write" ? resourceBusy : serviceUnavailable,
    async (cause) => {
      if (caller && cause instanceof GrantChanged) caller = await adopt(cause, caller, context);
      const now = authorize(caller, operation);
      return operation.run(
        { input, idempotency, caller, now, env, settings, origin, hasScope },
        context,
      );
    },
  );
}

/** Throws unless the caller may call the operation now. Returns that moment. */
function authorize(caller: Grant | undefined, { scopes }: Operation): string {
  const now = new Date().toISOString();
  const refusal = caller && refusalOf(caller, now, scopes);
  if (refusal) throw refusal;
  return now;
}

/** The limiter has missed a change. If it misses this notice too, the next batch sends another. */
async function adopt(
  { grant }: GrantChanged,
  stale: Grant,
  context: RequestContext,
): Promise<Grant> {
  await announceKeyChange(stale.secretHash, context).catch(() => {});
  if (!grant) throw unknownKey;
  return grant;
}

/** The spec is an agent's whole manual, so a problem that it does not list is a bug. */
function onlyDeclared(thrown: unknown, operation: Operation): unknown {
  if (!(thrown instanceof Problem) || exampleOf(operation, thrown.type.code)) return thrown;
  return new Error(`${operation.id} did not declare ${thrown.type.code} in its problems`);
}
