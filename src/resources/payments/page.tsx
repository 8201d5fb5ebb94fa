import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Api } from "#core";
import type { PageContext } from "../../pages/context.ts";
import { Layout, Notice, type Tone } from "../../pages/layout.tsx";
import { formatMoney, localeOf } from "../../pages/money.ts";
import type { Payment } from "../orders/schemas.ts";
import { type Bill, isDue, type Trouble } from "./pay.ts";

const WAY_OUT = "Change the order, or ask the shop for another way to pay.";

/** Why a payment that is due cannot go ahead, and the status with which that refuses a post. */
const TROUBLES: Record<Trouble, [says: string, status: ContentfulStatusCode]> = {
  too_small: [`This total is too small for Stripe to take. ${WAY_OUT}`, 422],
  too_large: [`This total is too large for Stripe to take. ${WAY_OUT}`, 422],
  too_precise: [`Stripe cannot take this total without rounding it. ${WAY_OUT}`, 422],
  other: ["Stripe could not take this payment. Nothing was charged. Please tell the shop.", 422],
  off: ["The shop is not taking payments here just now. Please contact it.", 503],
  unreachable: ["Stripe did not answer. Please try again in a moment.", 503],
  unconfirmed: ["We have not heard from Stripe yet. If you have paid, reload in a moment.", 503],
};

const IF_PAID = "If you have paid already, the money will be given back.";

type Outcome = [title: string, tone: Tone, says: string];

/** What to say of a payment that cannot be made now. */
const OUTCOMES: Record<Payment["status"], Outcome> = {
  due: ["The time to pay is over", "warn", "Unless you paid in time, the order will be cancelled."],
  processing: ["Your payment is on its way", "info", "The order is confirmed when it arrives."],
  paid: ["Paid", "good", "Thank you. Your payment has arrived, and the order is confirmed."],
  void: ["Nothing to pay here", "info", `The shop has confirmed this order on account. ${IF_PAID}`],
  refunding: ["Your refund is on its way", "info", "Your payment is being given back in full."],
  refunded: ["Refunded", "good", "Your payment was given back. It can take some days to show."],
  refund_failed: ["The refund failed", "bad", "Please contact the shop to get your money back."],
};
const CANCELLED: Outcome = [
  "This order is cancelled",
  "warn",
  `There is nothing to pay. ${IF_PAID}`,
];

export function payPage(
  c: PageContext,
  api: Api,
  bill: Bill,
  trouble?: Trouble,
): Response | Promise<Response> {
  const { payment, currency } = bill;
  const locale = localeOf(c);
  const money = (amount: number): string => formatMoney(amount, currency, locale);
  const isCancelled = payment.status === "void" && bill.status === "cancelled";
  const [title, tone, says] = isCancelled ? CANCELLED : OUTCOMES[payment.status];
  const isOpen = isDue(payment);
  const [warning, refusal] = trouble ? TROUBLES[trouble] : [];

  return c.html(
    <Layout site={api.title} title={isOpen ? "Pay for your order" : title} narrow>
      {isOpen ? (
        warning && <Notice tone="warn">{warning}</Notice>
      ) : (
        <Notice tone={tone}>{says}</Notice>
      )}
      <div class="card">
        <table>
          <thead>
            <tr>
              <th scope="col">Item</th>
              <th scope="col" class="number">
                Amount
              </th>
            </tr>
          </thead>
          <tbody>
            {bill.items.map(({ name, quantity, unit_price }) => (
              <tr>
                <td>
                  {quantity} × <bdi>{name}</bdi>
                </td>
                <td class="number">{money(quantity * unit_price)}</td>
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">Total</th>
              <td class="number">{money(bill.total)}</td>
            </tr>
          </tfoot>
        </table>
        {isOpen && (
          <p class="hint">
            Unless it is paid, the order is cancelled on{" "}
            <time datetime={payment.due_by}>{deadline.format(new Date(payment.due_by))}</time>.
          </p>
        )}
        {isOpen && (!trouble || trouble === "unreachable") && (
          <form method="post" class="actions">
            <button type="submit" class="primary">
              Pay {money(bill.total)}
            </button>
          </form>
        )}
      </div>
      <p class="hint">
        Order <code>{bill.id}</code>
      </p>
    </Layout>,
    c.req.method === "POST" ? refusal : 200,
  );
}

const deadline = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "long",
  hour: "2-digit",
  minute: "2-digit",
  timeZone: "UTC",
  timeZoneName: "short",
});
