import { ApiError } from "../error.ts";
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

/** Asks the API what an input means to it. Undefined if the input is invalid. */
type FingerprintOf = (input: Fields) => Promise<string | undefined>;

/** The keys of unresolved writes. One leaves only when its write is settled, never to make room. */
export class KeptKeys {
  readonly #byCall = new Map<string, UnresolvedWrite>();
  /** By `exact`. Kept between calls, so that a tight rate limit cannot hold one up for ever. */
  readonly #fingerprints = new Map<string, string | undefined>();
  readonly #resumeWithinMs: number;

  constructor(resumeWithinMs: number) {
    this.#resumeWithinMs = resumeWithinMs;
  }

  all(): UnresolvedWrite[] {
    return [...this.#byCall.values()];
  }

  /**
   * Learns which kept write the call repeats, if any. Only the API knows which spellings mean the
   * same, so it is asked whenever the text alone does not settle it.
   */
  async compare(call: ToolCall, fingerprintOf: FingerprintOf): Promise<void> {
    const kept = this.#keptFor(call);
    if (kept.length === 0 || this.#byCall.has(call.exact)) return;
    const known = this.#fingerprints;
    if (!known.has(call.exact)) known.set(call.exact, await fingerprintOf(call.input));
    for (const [exact, { input }] of kept) {
      if (!known.has(exact)) known.set(exact, await fingerprintOf(input).catch(unlessUnreadable));
    }
  }

  /** The write that the call is known to repeat. */
  find(call: ToolCall): UnresolvedWrite | undefined {
    return this.#keptFor(call).find(([exact]) => this.#isSame(exact, call.exact))?.[1];
  }

  /** True also of a call that could not be compared. */
  mayRepeat(call: ToolCall): boolean {
    return this.#keptFor(call).some(([exact]) => this.#isSame(exact, call.exact) ?? true);
  }

  /** The write that a person must settle before this one can be sent. */
  blocking(call: ToolCall): UnresolvedWrite | undefined {
    const kept = this.find(call);
    // The server may have let the key expire, and would then apply the write again.
    if (kept) return Date.now() - kept.since >= this.#resumeWithinMs ? kept : undefined;
    return this.#byCall.size >= MAX_KEPT_KEYS ? this.all()[0] : undefined;
  }

  begin({ tool, input, exact }: ToolCall): UnresolvedWrite {
    const [idempotencyKey, since] = [crypto.randomUUID(), Date.now()];
    const write = { name: tool.name, route: tool._meta.route, input, idempotencyKey, since };
    this.#byCall.set(exact, write);
    return write;
  }

  settle(write: UnresolvedWrite | undefined): void {
    for (const [call, kept] of this.#byCall) if (kept === write) this.#byCall.delete(call);
    if (this.#byCall.size === 0) this.#fingerprints.clear();
  }

  #keptFor({ tool }: ToolCall): [exact: string, write: UnresolvedWrite][] {
    return [...this.#byCall].filter(([, { name }]) => name === tool.name);
  }

  /** Undefined until the API has been asked about both. */
  #isSame(one: string, other: string): boolean | undefined {
    const known = this.#fingerprints;
    if (one === other) return true;
    if (!known.has(one) || !known.has(other)) return undefined;
    return known.get(one) !== undefined && known.get(one) === known.get(other);
  }
}

/** A kept write that the API cannot even read is invalid, and must not hold up the others. */
function unlessUnreadable(error: unknown): undefined {
  const codes = ["PAYLOAD_TOO_LARGE", "MALFORMED_JSON"];
  if (!(error instanceof ApiError && codes.includes(error.code))) throw error;
}
