import { existingId, notFound } from "../../core/problems/catalogue.ts";
import { finding, fromFindings, type Problem, problemType } from "../../core/problems/problem.ts";

export const productNotFound = notFound("product", "listProducts");

const DUPLICATE_SKU = problemType({
  code: "DUPLICATE_SKU",
  status: 409,
  title: "Duplicate SKU",
  recovery: "change",
  meaning: "A product already has this `sku`. It is `existing_id`.",
  members: { existing_id: existingId },
});

export const duplicateSku = ({ id }: { id: string }): Problem<"DUPLICATE_SKU"> =>
  DUPLICATE_SKU({
    ...fromFindings(
      [finding("sku", "duplicate", `'sku' already belongs to product ${id}.`)],
      "Change that product with updateProduct or adjustStock, or choose another 'sku'.",
    ),
    members: { existing_id: id },
  });

export const INSUFFICIENT_STOCK = problemType({
  code: "INSUFFICIENT_STOCK",
  status: 422,
  title: "Insufficient stock",
  recovery: "change",
  meaning: "Fewer units are in stock than the request takes. `errors` says how many there are.",
});
