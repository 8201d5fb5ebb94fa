export const STATUSES = ["pending", "confirmed", "shipped", "cancelled"] as const;
export type Status = (typeof STATUSES)[number];

/** Every step that an order can take, by the operation that takes it. */
export const STEPS = {
  confirmOrder: { from: ["pending"], to: "confirmed" },
  shipOrder: { from: ["confirmed"], to: "shipped" },
  cancelOrder: { from: ["pending", "confirmed"], to: "cancelled" },
} satisfies Record<string, { from: Status[]; to: Status }>;
export type Step = keyof typeof STEPS;

export const stepsFrom = (status: Status): string[] =>
  Object.entries(STEPS)
    .filter(([, { from }]) => from.some((allowed) => allowed === status))
    .map(([step]) => step);

export const describeStep = (step: Step): string =>
  `A ${STEPS[step].from.join(" or ")} order becomes ${STEPS[step].to}.`;
