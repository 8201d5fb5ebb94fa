import { and, eq, inArray } from "drizzle-orm";
import { db, type Read } from "#core";
import { products } from "../products/tables.ts";
import { linesOf, type OrderRequest } from "./order-request.ts";

/** Such as "2 × Enamel mug, 1 × Dotted notebook, for Corner café, Leeds, GB". */
export async function describeOrder({
  input,
  read,
}: {
  input: OrderRequest;
  read: Read;
}): Promise<string> {
  const lines = linesOf(input);
  const ids = lines.map((line) => line.product_id);
  const found = await read(
    db
      .select({ id: products.id, name: products.name })
      .from(products)
      .where(and(inArray(products.id, ids), eq(products.active, true))),
  );
  const names = new Map(found.map(({ id, name }) => [id, name]));
  const goods = lines.map(
    ({ product_id, quantity }) =>
      `${quantity} × ${names.get(product_id) ?? `unavailable product ${product_id}`}`,
  );

  const { name, address, city, state, postal_code, country, email } = input.customer ?? {};
  const recipient = [name, address, city, state, postal_code, country, email]
    .filter(Boolean)
    .join(", ");
  return [...goods, ...(recipient ? [`for ${recipient}`] : [])].join(", ");
}
