import type { Fields } from "../json.ts";
import type { Route } from "../types.ts";
import type { ToolCall } from "./tool-call.ts";

const MAX_KEPT_KEYS = 100;

/** A write whose outcome is unknown. `client.call(route, input, { idempotencyKey })` resumes it. */
export interface UnresolvedWrite {
  name: string;
  route: Route;
  input: Fields;
  idempotencyKey: string;
  /** When it was first sent, in epoch milliseconds. */
  since: number;
  requestId?: string;
}

/** The keys of unresolved writes. One leaves only when its write is settled, never to make room. */
export class KeptKeys {
  readonly #byCall = new Map<string, UnresolvedWrite>();
  readonly #resumeWithinMs: number;

  constructor(resumeWithinMs: number) {
    this.#resumeWithinMs = resumeWithinMs;
  }

  all(): UnresolvedWrite[] {
    return [...this.#byCall.values()];
  }

  find({ alike }: ToolCall): UnresolvedWrite | undefined {
    return this.#byCall.get(alike);
  }

  /** The write that a person must settle before this one can be sent. */
  blocking(call: ToolCall): UnresolvedWrite | undefined {
    const kept = this.find(call);
    // The server may have let the key expire, and would then apply the write again.
    if (kept) return Date.now() - kept.since >= this.#resumeWithinMs ? kept : undefined;
    return this.#byCall.size >= MAX_KEPT_KEYS ? this.all()[0] : undefined;
  }

  begin({ tool, input, alike }: ToolCall): UnresolvedWrite {
    const [idempotencyKey, since] = [crypto.randomUUID(), Date.now()];
    const write = { name: tool.name, route: tool._meta.route, input, idempotencyKey, since };
    this.#byCall.set(alike, write);
    return write;
  }

  settle(write: UnresolvedWrite | undefined): void {
    for (const [call, kept] of this.#byCall) if (kept === write) this.#byCall.delete(call);
  }
}
