import { onTestFinished, vi } from "vitest";

/** Stops the clock, for the Worker and its Durable Objects, until the test ends. Timers still run. */
export function stopClock(at: number | string | Date = Date.now()) {
  // Not vi.useFakeTimers(), whose clock every expect.poll() moves on.
  vi.setSystemTime(new Date(at));
  onTestFinished(() => void vi.useRealTimers());
  return { advance: (seconds: number) => vi.setSystemTime(Date.now() + seconds * 1000) };
}
