import {
  existingId,
  type Finding,
  finding,
  fromFindings,
  INVALID_TRANSITION,
  notFound,
  type Problem,
  problemType,
} from "#core";
import { INSUFFICIENT_STOCK } from "../products/problems.ts";
import { STEPS, type Status, type Step, stepsFrom } from "./lifecycle.ts";

export const orderNotFound = notFound("order", "listOrders");

export function invalidStep(step: Step, status: Status): Problem<"INVALID_TRANSITION"> {
  const allowed = stepsFrom(status).join(" or ");
  const { from, to } = STEPS[step];
  return INVALID_TRANSITION({
    detail:
      `The order is ${status}, which allows ${allowed || "no further step"}; ` +
      `${step} needs it ${from.join(" or ")}.`,
    advice:
      status === to
        ? `The order is already ${to}, so there is nothing left to do.`
        : allowed
          ? `Call ${allowed} instead, if that is what you want.`
          : `Report that a ${status} order cannot be ${to}.`,
  });
}

const DUPLICATE_REFERENCE = problemType({
  code: "DUPLICATE_REFERENCE",
  status: 409,
  title: "Duplicate reference",
  recovery: "change",
  meaning: "The account already has an order with this `reference`. It is `existing_id`.",
  members: { existing_id: existingId },
});

export function duplicateReference({
  id,
  status,
}: {
  id: string;
  status: Status;
}): Problem<"DUPLICATE_REFERENCE"> {
  const detail = `'reference' already belongs to order ${id}, which is ${status}.`;
  return DUPLICATE_REFERENCE({
    detail,
    errors: [{ field: "reference", code: "duplicate", message: "A reference is never reused." }],
    advice:
      status === "cancelled"
        ? "Nothing is on its way. To order again, send a new 'reference'."
        : "That order exists: read 'existing_id' with getOrder. Use a new 'reference' only for a second order.",
    members: { existing_id: id },
  });
}

const PRODUCT_UNAVAILABLE = problemType({
  code: "PRODUCT_UNAVAILABLE",
  status: 422,
  title: "Product unavailable",
  recovery: "change",
  meaning: "A product does not exist (`not_found`) or cannot be ordered (`inactive`).",
});

/** `at` is what comes before a line's field names: "items[1]." or, for one product, nothing. */
export function productUnavailable(
  lines: { at: string; exists: boolean }[],
): Problem<"PRODUCT_UNAVAILABLE"> {
  const findings = lines.map(({ at, exists }) => {
    const [code, says] = exists
      ? ["inactive", "cannot be ordered now"]
      : ["not_found", "names no product"];
    return finding(`${at}product_id`, code, `'${at}product_id' ${says}.`);
  });
  return PRODUCT_UNAVAILABLE(
    fromFindings(findings, "Choose a product from listProducts for each, and send again."),
  );
}

interface ShortLine {
  at: string;
  wanted: number;
  stock: number;
  repeated: boolean;
}

export function insufficientStock(first: ShortLine, all = [first]): Problem<"INSUFFICIENT_STOCK"> {
  const lower =
    all.length > 1 || first.repeated
      ? "Lower each quantity in 'errors' to what is available"
      : first.stock > 0
        ? `Lower '${first.at}quantity' to ${first.stock} or less`
        : "Do without this product";
  return INSUFFICIENT_STOCK(
    fromFindings(all.map(shortage), `${lower}, or choose another product, and send again.`),
  );
}

function shortage({ at, wanted, stock, repeated }: ShortLine): Finding {
  const overall = repeated ? ", over all of this product's lines" : "";
  return {
    field: `${at}quantity`,
    code: "insufficient_stock",
    message: stock > 0 ? `At most ${stock} are available${overall}.` : "It is out of stock.",
    example: stock > 0 && !repeated ? stock : undefined,
    detail: `'${at}quantity' is ${wanted}${overall && `${overall},`} but only ${stock} are in stock.`,
  };
}

const MAX_TOTAL_EXCEEDED = problemType({
  code: "MAX_TOTAL_EXCEEDED",
  status: 422,
  title: "Max total exceeded",
  recovery: "change",
  meaning: "At today's prices the order costs more than the `max_total` that was sent.",
});

export function maxTotalExceeded(totals: {
  total: number;
  max: number;
}): Problem<"MAX_TOTAL_EXCEEDED"> {
  const message = `The order costs ${totals.total}, which is over its 'max_total' of ${totals.max} (minor units).`;
  return MAX_TOTAL_EXCEEDED(
    fromFindings(
      [finding("max_total", "max_total_exceeded", message)],
      "Order less, or raise 'max_total' only if you may pay that much, and send again.",
    ),
  );
}
