import type { Client, Consequence } from "../client.ts";
import { ApiError, type Outcome, type Problem } from "../error.ts";
import type { Input, WriteRoute } from "../types.ts";
import { definitionOf, type ToolDefinition } from "./definitions.ts";
import { KeptKeys, type UnresolvedWrite } from "./kept-keys.ts";
import { type Provider, type ProviderTools, shapedFor } from "./providers.ts";
import { Refusals } from "./refusals.ts";
import type { Failure, ToolResult } from "./results.ts";
import * as results from "./results.ts";
import { type ToolCall, toolCallOf } from "./tool-call.ts";

export interface ToolsOptions {
  /** Keep it under the deployment's IDEMPOTENCY_TTL_SECONDS. The default is 23 hours. */
  resumeWithinSeconds?: number;
  /** Aborts the request for the definitions. */
  signal?: AbortSignal;
}

export interface HandOver {
  /** The call that stopped the tools. */
  name: string;
  /** Says who must do what, with the request id, and `approval_url` if they can approve it. */
  problem: Failure;
  /** A write that the person must look into. `resume` forgets its key. */
  unresolved?: UnresolvedWrite;
}

export interface Tools {
  definitions: ToolDefinition[];
  /** The definitions as the provider's SDK takes them in `tools`. */
  definitionsFor<P extends Provider>(provider: P): ProviderTools[P];
  /** Set if a person should be asked before this tool is run. */
  consequenceOf(name: string): Consequence | undefined;
  /** Runs a model's tool call, after any that came before it. It never rejects. */
  execute(name: string, args?: unknown, options?: { signal?: AbortSignal }): Promise<ToolResult>;
  /** While there is one, no call is sent. */
  handOver(): HandOver | undefined;
  /** Lifts the stop. If the person issued a new API key, pass a client that holds it. */
  resume(client?: Client): void;
  unresolved(): UnresolvedWrite[];
}

/** The API as tools for one conversation with a model. */
export async function createTools(
  firstClient: Client,
  { resumeWithinSeconds = 23 * 3600, signal }: ToolsOptions = {},
): Promise<Tools> {
  const listed = await firstClient.listTools({ signal });
  const toolNamed = (name: string) => listed.find((tool) => tool.name === name);
  const keptKeys = new KeptKeys(resumeWithinSeconds * 1000);
  let refusals = new Refusals();
  let client = firstClient;
  let handOver: HandOver | undefined;
  let lastCall: Promise<unknown> = Promise.resolve();

  async function run(name: string, args: unknown, signal?: AbortSignal): Promise<ToolResult> {
    const tool = toolNamed(name);
    const call = tool ? toolCallOf(tool, args) : { problem: results.unknownTool };
    const stop = handOver && results.stopped(handOver.problem);
    if ("problem" in call) return results.failure(stop ?? call.problem);

    const refusal = stop ?? refusals.against(call);
    if (refusal) return results.failure(refusal, outcomeOf(call));
    try {
      const route = call.tool._meta.route as WriteRoute;
      await keptKeys.compare(call, (input) =>
        client.fingerprint(route, input as Input<WriteRoute>, { signal }),
      );
    } catch (error) {
      return fail(call, error instanceof ApiError ? error.problem : results.toolFailed);
    }
    const blocking = writes(call) ? keptKeys.blocking(call) : undefined;
    if (!blocking) return send(call, signal);
    return fail(call, results.unresolvedWrite(blocking.name, blocking.requestId), blocking);
  }

  async function send(call: ToolCall, signal?: AbortSignal): Promise<ToolResult> {
    const kept = keptKeys.find(call);
    const write = writes(call) ? (kept ?? keptKeys.begin(call)) : undefined;
    try {
      const options = { idempotencyKey: write?.idempotencyKey, firstUse: !kept, signal };
      const { data, meta } = await client.call(call.tool._meta.route, call.input, options);
      keptKeys.settle(write);
      if (write) refusals.forgetCalls();
      return { ok: true, data, meta, ...(kept && { next_action: results.RESUMED }) };
    } catch (error) {
      if (!(error instanceof ApiError)) return fail(call, results.toolFailed);
      // Only a write that was applied can have used the key up.
      const wasApplied = kept && error.code === "IDEMPOTENCY_KEY_REUSED";
      if (wasApplied || (!kept && error.outcome === "not_applied")) keptKeys.settle(write);
      if (write) write.requestId ??= error.problem.request_id;
      return fail(call, wasApplied ? results.alreadyApplied(error.problem) : error.problem);
    }
  }

  function fail(call: ToolCall, cause: Problem, unresolved?: UnresolvedWrite): Failure {
    const problem = results.failure(cause, outcomeOf(call));
    if (cause.requires_human) handOver = { name: call.tool.name, problem, unresolved };
    else refusals.note(call, cause);
    return problem;
  }

  function outcomeOf(call: ToolCall): Outcome | undefined {
    if (!writes(call)) return undefined;
    return keptKeys.mayRepeat(call) ? "unknown" : "not_applied";
  }

  const definitions = listed.map(definitionOf);
  return {
    definitions,
    definitionsFor: (provider) => shapedFor(provider, definitions),
    consequenceOf: (name) => toolNamed(name)?._meta.consequence,
    execute(name, args, options) {
      // One at a time, so that each of a model's parallel calls heeds what the last one learnt.
      const result = lastCall.then(() => run(name, args, options?.signal));
      lastCall = result;
      return result;
    },
    handOver: () => handOver,
    resume(nextClient = client) {
      keptKeys.settle(handOver?.unresolved);
      [client, refusals, handOver] = [nextClient, new Refusals(), undefined];
    },
    unresolved: () => keptKeys.all(),
  };
}

const writes = ({ tool }: ToolCall): boolean => !tool.annotations.readOnlyHint;
