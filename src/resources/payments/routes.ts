import type { Hono } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { type Api, countPublicCall, type HttpEnv, NOT_FOUND, TaskError } from "#core";
import type { PageContext } from "../../pages/context.ts";
import { allowFormTargets, secretLinkMiddleware } from "../../pages/middleware.ts";
import { refusalOf } from "./amount.ts";
import { type Bill, findBill, isDue, openSession, refresh, type Trouble } from "./pay.ts";
import { hasStripe, settings } from "./settings.ts";

const PATH = "/pay/:order/:secret";
/** Each of these calls Stripe, whose rate limit all payers and refunds share. */
const CALLS = { name: "pay", limit: 30, window_seconds: 60 };

export function payRoutes(app: Hono<HttpEnv>, api: Api): void {
  app.use("/pay/*", ...secretLinkMiddleware(api));

  async function show(c: PageContext, bill: Bill, trouble?: Trouble): Promise<Response> {
    // Checkout may be on the merchant's own domain, or on the mock.
    allowFormTargets(c, "https:", new URL(settings.of(c.env).STRIPE_API_URL).origin);
    const { payPage } = await import("./page.tsx");
    return payPage(c, api, bill, trouble);
  }

  app.get(PATH, async (c) => {
    const { context } = c.var;
    const bill = await billAt(c);
    if (!hasStripe(c.env)) return show(c, bill, "off");
    if (c.req.query("returned") === undefined || !bill.checkout?.sessionId) {
      return show(c, bill, refusalOf(bill));
    }
    await countPublicCall(context, CALLS);
    // The person is often back before the callback is.
    const trouble = await refresh(bill.checkout, context).then(
      () => undefined,
      (error) => noteFailure(c, error, "unconfirmed"),
    );
    return show(c, await billAt(c), trouble);
  });

  app.post(PATH, async (c) => {
    const bill = await billAt(c);
    if (!isDue(bill.payment)) return c.redirect(c.req.path, 303);
    if (!hasStripe(c.env)) return show(c, bill, "off");
    await countPublicCall(c.var.context, CALLS);
    const { url, trouble } = await openSession(bill, c.var.context).catch((error) => ({
      url: undefined,
      trouble: noteFailure(c, error, "unreachable"),
    }));
    return trouble ? show(c, bill, trouble) : c.redirect(url ?? c.req.path, 303);
  });
}

const unknownLink = NOT_FOUND({
  detail: "There is nothing to pay at this link. Check that you have all of it.",
});

/** The link is the only key to its page, so the log gets the route and never the path. */
async function billAt(c: PageContext): Promise<Bill> {
  const { context } = c.var;
  context.log.route = "/pay/{order}/{secret}";
  const { order = "", secret = "" } = c.req.param();
  const bill = await findBill(order, context);
  const expected = bill?.payment.url.split("/").at(-1);
  if (!bill || !expected || !(await timingSafeEqual(secret, expected))) throw unknownLink;
  return bill;
}

/** Stripe's failures get words of their own. Any other becomes the usual error page. */
function noteFailure(c: PageContext, error: unknown, trouble: Trouble): Trouble {
  if (!(error instanceof TaskError)) throw error;
  c.var.context.log.cause = error.message;
  return trouble;
}
