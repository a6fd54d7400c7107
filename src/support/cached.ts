/** Caches a function's result for each argument, until that argument is garbage collected. */
export function cached<Key extends object, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  return cachedIn(new WeakMap<Key, Result>(), compute);
}

/** Caches a function's results in `results`, for arguments of any type. */
export function cachedIn<Key, Result>(
  results: { has(key: Key): boolean; get(key: Key): Result | undefined; set(key: Key, result: Result): unknown },
  compute: (key: Key) => Result,
): (key: Key) => Result {
  return (key) => {
    const known = results.get(key);
    if (known !== undefined || results.has(key)) return known as Result;
    const result = compute(key);
    results.set(key, result);
    return result;
  };
}

export function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}
