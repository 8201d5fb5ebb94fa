import type { Runtime, WorkContext } from "./context.ts";
import { type BackgroundHandler, commitInBackground } from "./idempotency/background.ts";
import { describeError } from "./log.ts";
import { Problem, problemType } from "./problems/problem.ts";

/** Senders retry for days, and let a person resend for a month. */
const KEEP_SECONDS = 35 * 86_400;

/** A callback as it arrived. A signature covers these very characters. */
export interface HookRequest {
  body: string;
  headers: Headers;
}

interface Message<Payload> {
  /** The sender's id for it, the same on every repeat. */
  id: string;
  payload: Payload;
}

export interface Hook {
  route: `POST /${string}`;
  receive(request: HookRequest, context: WorkContext): Promise<void>;
}

export const invalidSignature = problemType({
  code: "INVALID_SIGNATURE",
  status: 400,
  title: "Invalid signature",
  recovery: "human",
  meaning: "Another service's callback is unsigned, wrongly signed or too old.",
})({
  detail: "The callback's signature is missing, wrong or too old.",
  advice: "The API's operator must check that both sides have the same signing secret.",
});

export function defineHook<Payload>(declaration: {
  route: Hook["route"];
  /** Throws unless the sender signed it. Returns nothing for a message that is to be ignored. */
  verify(
    request: HookRequest & Runtime,
  ): Message<Payload> | undefined | Promise<Message<Payload> | undefined>;
  /** Its writes commit together with the message's id, so a repeat does nothing. */
  handler: BackgroundHandler<{ payload: NoInfer<Payload> }>;
}): Hook {
  const { route, verify, handler } = declaration;
  return {
    route,
    async receive(request, context) {
      const { env, settings } = context;
      const message = await Promise.try(verify, { ...request, env, settings }).catch((error) => {
        if (error instanceof Problem) throw error;
        context.log.cause = describeError(error);
        throw invalidSignature;
      });
      if (!message) return;
      if (!message.id) throw new Error(`The verify of ${route} returned no id`);

      const committing = commitInBackground(
        { route, key: String(message.id), keepSeconds: KEEP_SECONDS },
        (handlerContext) => handler({ ...handlerContext, payload: message.payload }),
        context,
      );
      context.waitUntil(committing.catch(() => {}));
      await committing;
    },
  };
}
