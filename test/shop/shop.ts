import { env } from "cloudflare:workers";
import { send } from "../support/http.ts";
import { asAdmin } from "../support/keys.ts";
import type { Caller, Fields, SendOptions } from "../support/types.ts";

export const newProduct = (fields?: Fields) =>
  asAdmin("POST /products", {
    sku: crypto.randomUUID(),
    name: "Mug",
    price: 500,
    stock: 1000,
    ...fields,
  });

/** Orders one unit, unless `body` says otherwise. The other options are those of `send`. */
export const order = (
  { key }: { key: string },
  product: { id: string },
  { body, ...options }: SendOptions & { body?: Fields } = {},
) =>
  send("POST /orders", { key, body: { product_id: product.id, quantity: 1, ...body }, ...options });

export const stockOf = ({ id }: { id: string }) =>
  env.DB.prepare("select stock from products where id = ?").bind(id).first<number>("stock");

export const ordersOf = ({ account_id }: Pick<Caller, "account_id">) =>
  env.DB.prepare("select count(*) as n from orders where account_id = ?")
    .bind(account_id)
    .first<number>("n");
