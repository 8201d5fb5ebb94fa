import { expect, it } from "vitest";

const sources = import.meta.glob("../../src/core/**/*.ts", {
  query: "?raw",
  import: "default",
  eager: true,
});

it("leaves core/ with no name of the example's", () => {
  // "Order" by itself is also the order of a list.
  const names =
    /\b(shop|products?|stock|skus?|baskets?|orders[:/]|(create|get|list|cancel)Orders?\b|CURRENCY\b)/;
  const found = Object.entries(sources).flatMap(([path, source]) =>
    names.test(source) ? `${path}: ${source.match(names)[0]}` : [],
  );
  expect(found).toEqual([]);
});
