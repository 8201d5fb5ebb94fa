import { must } from "../../support/http.ts";
import type { Preparations } from "../../support/types.ts";

export const ACROSS_ACCOUNTS = ["orders:fulfill"];

export const PREPARATIONS: Preparations = {
  async shipOrder({ caller, create }) {
    const { id } = await create("orders");
    await must(`POST /orders/${id}/confirm`, caller);
    return { id, tracking_number: "PARCEL-0001" };
  },
};
