import { describe, expect, it } from "vitest";
import { newProduct, order } from "../../shop/shop.ts";
import { fieldErrorsOf, must, send, times } from "../../support/http.ts";
import { asAdmin, newKey } from "../../support/keys.ts";

const idsOf = (entries) => entries.map(({ id }) => id);

describe("another account", () => {
  async function scene() {
    const [owner, stranger, mug] = [await newKey(), await newKey(), await newProduct()];
    const { data } = await order(owner, mug, { idempotencyKey: "k", body: { reference: "R" } });
    const [event] = await must("GET /events", owner);
    return { owner, stranger, mug, id: data.id, event };
  }

  it("gets the same 404 for an order as for none, whatever its state", async () => {
    const { owner, stranger, id } = await scene();
    const detailOf = async (route) => (await send(route, stranger)).body.detail;
    async function expectHidden() {
      for (const route of ["GET /orders/{id}", "POST /orders/{id}/cancel"]) {
        const { status, body } = await send(route.replace("{id}", id), stranger);
        expect([status, body.detail]).toEqual([
          404,
          await detailOf(route.replace("{id}", "ord_none")),
        ]);
      }
    }
    await expectHidden();
    await must(`POST /orders/${id}/cancel`, owner);
    await expectHidden();
  });

  it("finds nothing in any list, and cannot use the owner's ids to page", async () => {
    const { owner, stranger, id, event } = await scene();
    for (const query of ["", "reference=R", "status=pending", `account_id=${owner.account_id}`]) {
      expect(await must(`GET /orders?${query}`, stranger)).toEqual([]);
    }
    expect(await must("GET /events", stranger)).toEqual([]);
    for (const path of [
      `orders?cursor=${id}`,
      `events?cursor=${event.id}`,
      `events?after=${event.id}`,
    ]) {
      expect((await send(`GET /${path}`, stranger)).status).toBe(422);
    }
  });

  it("gets its own order for the same key and reference", async () => {
    const { stranger, mug, id } = await scene();
    const { data } = await order(stranger, mug, { idempotencyKey: "k", body: { reference: "R" } });
    expect(data.id).not.toBe(id);
    expect(data.account_id).toBe(stranger.account_id);
  });

  it("sees it all with orders:fulfill", async () => {
    const { owner, id, event } = await scene();
    const warehouse = await newKey({ scopes: ["orders:read", "orders:fulfill"] });
    await must(`POST /orders/${id}/confirm`, warehouse);
    expect(idsOf(await must(`GET /orders?account_id=${owner.account_id}`, warehouse))).toEqual([
      id,
    ]);
    const news = await must(`GET /events?after=${event.id}`, warehouse);
    expect(news).toMatchObject([{ type: "order.confirmed", order: { id } }]);
  });
});

describe("listOrders", () => {
  it("filters by status, reference and account", async () => {
    const [buyer, mug] = [await newKey(), await newProduct()];
    const first = (await order(buyer, mug, { body: { reference: "A 1" } })).data.id;
    const second = (await order(buyer, mug)).data.id;
    await asAdmin(`POST /orders/${second}/confirm`);
    const find = async (query) => idsOf(await must(`GET /orders?${query}`, buyer));

    expect(await find("status=")).toEqual([second, first]);
    expect(await find("status=Confirmed")).toEqual([second]);
    expect(await find("reference=A+1")).toEqual([first]);
    expect(await find("reference=A+1&status=pending")).toEqual([first]);
    expect(await find("reference=A+1&status=confirmed")).toEqual([]);
    expect(await find(`account_id=${buyer.account_id}`)).toEqual([second, first]);
  });

  it("skips and repeats nothing while orders are added and changed", async () => {
    const [buyer, mug] = [await newKey(), await newProduct()];
    await times(12, () => order(buyer, mug));
    const expected = idsOf(await must("GET /orders", buyer));

    const pages = [];
    for (let cursor = ""; cursor !== null;) {
      const { data, body } = await send(
        `GET /orders?status=pending&limit=4&cursor=${cursor}`,
        buyer,
      );
      pages.push(idsOf(data));
      cursor = body.meta.next_cursor;
      await order(buyer, mug);
      await must(`POST /orders/${data.at(-1).id}/cancel`, buyer);
    }
    expect(pages).toHaveLength(3);
    expect(pages.flat()).toEqual(expected);
  });

  it.each(["junk", "ord_01a2", "1 or 1=1"])("refuses the forged cursor %s", async (cursor) => {
    const answer = await send(`GET /orders?cursor=${cursor}`, await newKey());
    expect(fieldErrorsOf(answer)).toEqual({ cursor: "invalid_cursor" });
  });
});
