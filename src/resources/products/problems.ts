import { defineProblem, existingId, notFound, type Problem, problemType } from "#core";

export const productNotFound = notFound("product", "listProducts");

const skuTaken = defineProblem({
  code: "DUPLICATE_SKU",
  status: 409,
  title: "Duplicate SKU",
  field: "sku",
  fieldCode: "duplicate",
  message: "A product already has this `sku`. It is `existing_id`.",
  advice: "Change that product with updateProduct or adjustStock, or choose another 'sku'.",
  members: { existing_id: existingId },
});

export const duplicateSku = ({ id }: { id: string }): Problem<"DUPLICATE_SKU"> =>
  skuTaken.with({
    message: `'sku' already belongs to product ${id}.`,
    values: { existing_id: id },
  });

export const INSUFFICIENT_STOCK = problemType({
  code: "INSUFFICIENT_STOCK",
  status: 422,
  title: "Insufficient stock",
  recovery: "change",
  meaning: "Fewer units are in stock than the request takes. `errors` says how many there are.",
});
