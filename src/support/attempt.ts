/** Returns undefined if the action throws. Only for failures that are safe to ignore. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
