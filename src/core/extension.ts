/** Takes effect when a resource that lists it joins the API. */
export interface Extension {
  install(): void;
}

export interface ExtensionPoint<Contribution> {
  /** For the `extensions` of the resource that contributes. */
  with(contribution: Contribution): Extension;
  /** For the resource that owns the point. */
  all(): Contribution[];
}

/** Lets a resource take part in the writes of another, which need not know of it. */
export function defineExtensionPoint<Contribution>(): ExtensionPoint<Contribution> {
  const installed = new Set<Contribution>();
  return {
    with: (contribution) => ({ install: () => void installed.add(contribution) }),
    all: () => [...installed],
  };
}
