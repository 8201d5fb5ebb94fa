// A secret is only in a write's first answer, which a double click makes the browser throw away.
// So that answer stays in this isolate's memory for a while, for the same form from the same key.
import QuickLRU from "quick-lru";
import type { ConsoleRequest, Reply } from "./request.ts";

const KEPT_MS = 5 * 60_000;

/** By API key and form: whichever try so far has revealed something. */
const firstReplies = new QuickLRU<string, Promise<Reply | undefined>>({
  maxSize: 500,
  maxAge: KEPT_MS,
});

/** `sending` has passed every check of the pipeline before an earlier reply takes its place. */
export async function keepingSecrets(
  { c, caller }: ConsoleRequest,
  formKey: string,
  sending: Promise<Reply>,
): Promise<Reply> {
  const form = `${caller.keyId} ${formKey}`;
  const tries = Promise.all([firstReplies.get(form), sending]);
  const first = tries.then((replies) => replies.find((reply) => reply?.revealed));
  firstReplies.set(form, first);
  // The browser may already have left.
  c.var.context.waitUntil(first);

  const reply = await sending;
  return (reply.replayed && (await firstReplies.get(form))) || reply;
}
