import { announceKeyChange } from "./access/admit.ts";
import { type Grant, GrantChanged, refusalOf } from "./access/grant.ts";
import { unknownKey } from "./access/problems.ts";
import { type Answer, failure, success } from "./answer.ts";
import type { RequestContext } from "./context.ts";
import { deprecationHeaders, operationSunset } from "./deprecation.ts";
import { accept, type Sent } from "./input/accept.ts";
import { fillPath, type Operation, type Result } from "./operations/operation.ts";
import { exampleOf } from "./operations/problems.ts";
import { maintenance, resourceBusy, serviceUnavailable } from "./problems/catalogue.ts";
import { Problem, safeText } from "./problems/problem.ts";
import { Rerun } from "./sql/rerun.ts";

const MAX_RUNS = 6;

/** A request for an operation, as a transport hands it over. */
interface Incoming {
  operation: Operation;
  /** From `admit`: the API key and the rate limit. */
  admission: Promise<Grant>;
  /** Unchecked values for the path's fields, to show in a problem's `instance`. */
  pathFields: Record<string, unknown>;
  /** Not called until the caller is known to be allowed. */
  read(): Promise<Sent> | Sent;
}

/** Stands between an admitted caller and the operation. Only the sandbox has one. */
export type Interceptor = (
  call: { operation: Operation; caller: Grant; context: RequestContext },
  proceed: () => Promise<Result>,
) => Promise<Result>;

/** Every call takes this one path, over any transport. It never throws. */
export async function perform(
  incoming: Incoming,
  context: RequestContext,
  intercept: Interceptor = (_, proceed) => proceed(),
): Promise<Answer> {
  const { operation, pathFields } = incoming;
  context.log.operation = operation.id;
  if (operation.deprecated) {
    context.log.deprecated = true;
    Object.assign(context.headers, deprecationHeaders(operation.deprecated));
  }
  try {
    const caller = await incoming.admission;
    const proceed = (): Promise<Result> => checkAndRun(incoming, caller, context);
    return success(await intercept({ operation, caller, context }, proceed), context, operation);
  } catch (thrown) {
    const instance = fillPath(operation.path, (field) => {
      const value = pathFields[field];
      return typeof value === "string" ? safeText(value) : "_";
    });
    const subject = { method: operation.method, instance, operation };
    return failure(onlyDeclared(thrown, operation), context, subject);
  }
}

async function checkAndRun(
  { operation, read }: Incoming,
  admitted: Grant,
  context: RequestContext,
): Promise<Result> {
  const { deprecated, kind, worksInMaintenance } = operation;
  const { settings } = context;
  if (deprecated && Date.parse(deprecated.sunset) <= Date.now()) throw operationSunset(deprecated);
  authorize(admitted, operation);
  if (kind === "write" && settings.MAINTENANCE && !worksInMaintenance) throw maintenance;
  const accepted = accept(operation, await read());

  let caller = admitted;
  for (let runs = 1; ; runs++) {
    const now = authorize(caller, operation);
    try {
      return await operation.run({ ...accepted, caller, settings, now }, context);
    } catch (thrown) {
      if (!(thrown instanceof Rerun)) throw thrown;
      if (runs === MAX_RUNS) throw kind === "write" ? resourceBusy : serviceUnavailable;
      if (thrown instanceof GrantChanged) caller = await adopt(thrown, context);
      await thrown.prepare(context, runs);
    }
  }
}

/** Throws unless the caller may call the operation now. Returns that moment. */
function authorize(caller: Grant, { scope }: Operation): string {
  const now = new Date().toISOString();
  const refusal = refusalOf(caller, now, scope);
  if (refusal) throw refusal;
  return now;
}

/** The limiter has missed a change. If it misses this notice too, the next batch sends another. */
async function adopt({ grant }: GrantChanged, context: RequestContext): Promise<Grant> {
  if (context.secretHash) await announceKeyChange(context.secretHash, context).catch(() => {});
  if (!grant) throw unknownKey;
  return grant;
}

/** The spec is an agent's whole manual, so a problem that it does not list is a bug. */
function onlyDeclared(thrown: unknown, operation: Operation): unknown {
  if (!(thrown instanceof Problem) || exampleOf(operation, thrown.type.code)) return thrown;
  return new Error(`${operation.id} did not declare ${thrown.type.code}`);
}
