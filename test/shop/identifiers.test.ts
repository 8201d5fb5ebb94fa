import { describe, expect, it } from "vitest";
import { newKey } from "../support/keys.ts";
import { TRANSPORTS } from "../support/transports.ts";
import { newProduct } from "./shop.ts";

const unique = () => crypto.randomUUID().slice(0, 8);
const idsOf = ({ data }) => data.map(({ id }) => id);

const TWINS = [
  ["PO-1", "PO-1\u200b"],
  ["PO-1", "\ufeffP\u00adO-1\u200e"],
  ["PO-1", "ＰＯ－１"],
  ["PO-1", "PO\u20111"],
  ["PO 1", "PO\u00a01"],
  ["K\u00c4SE", "KA\u0308SE"],
];
const TWINS_BY_CASE = [
  ["KÄSE-1", "käse-1"],
  ["STRASSE", "straße"],
  ["ΟΔΟΣ", "οδος"],
  ["İZMİR", "izmir"],
];
const eitherWay = (pairs) => pairs.flatMap((pair) => [pair, pair.toReversed()]);

describe.each(TRANSPORTS)("identifiers over %s", (_, call) => {
  const createProduct = (sku) => call("createProduct", { sku, name: "Mug", price: 1, stock: 1 });

  it.each(eitherWay([...TWINS, ...TWINS_BY_CASE]))("SKU %j is %j", async (first, second) => {
    const prefix = unique();
    const { id } = (await createProduct(prefix + first)).data;
    expect((await createProduct(prefix + second)).body).toMatchObject({
      error_code: "DUPLICATE_SKU",
      existing_id: id,
    });
    expect(idsOf(await call("listProducts", { sku: prefix + second }))).toEqual([id]);
  });

  it.each(eitherWay(TWINS))("reference %j is %j", async (first, second) => {
    const [{ key }, mug] = [await newKey(), await newProduct()];
    const place = (reference) =>
      call("createOrder", { product_id: mug.id, quantity: 1, reference }, { key });
    const { id } = (await place(first)).data;
    expect((await place(second)).body).toMatchObject({
      error_code: "DUPLICATE_REFERENCE",
      existing_id: id,
    });
    expect(idsOf(await call("listOrders", { reference: second }, { key }))).toEqual([id]);
  });

  it("lets one of two racing twins through", async () => {
    const prefix = unique();
    const answers = await Promise.all(["Ä", "ä"].map((sku) => createProduct(prefix + sku)));
    expect(answers.map(({ body }) => body.error_code).sort()).toEqual(["DUPLICATE_SKU", undefined]);
  });

  it("keeps apart SKUs that differ by an accent", async () => {
    const prefix = unique();
    await createProduct(`${prefix}KÄSE`);
    expect((await createProduct(`${prefix}KASE`)).data.sku).toBe(`${prefix}KASE`);
  });

  it("leaves free text as it was typed", async () => {
    const name = " Ka\u0308se ½ 👩\u200d🍳 می\u200cخواهم ";
    const input = { sku: unique(), name, description: name, price: 1, stock: 1 };
    expect((await call("createProduct", input)).data).toMatchObject({ name, description: name });
  });

  it.each(
    eitherWay([
      ["Łódź", "lodz"],
      ["Baker's", "baker’s"],
      ["Smørrebrød", "smorrebrod"],
      ["Œuf", "oeuf"],
      ["Đà Nẵng", "da nang"],
      ["ΚΑΦΕΣ", "καφές"],
      ['12" pan', "12” pan"],
      ["T-shirt", "t–shirt"],
      ["Tea\u00adpot", "teapot"],
    ]),
  )("finds the name %j by %j", async (name, q) => {
    const word = unique();
    const { id } = await newProduct({ name: `${word} ${name}` });
    expect(idsOf(await call("listProducts", { q: `${q} ${word}` }))).toEqual([id]);
  });
});
