/** Puts off `build` until the first call, and keeps its result for the life of the isolate. */
export function once<Value>(build: () => Value): () => Value {
  let built: { value: Value } | undefined;
  return () => {
    built ??= { value: build() };
    return built.value;
  };
}

/** The same for each object, such as an operation, for as long as that object lives. */
export function oncePer<Key extends object, Value>(
  build: (key: Key) => Value,
): (key: Key) => Value {
  const built = new WeakMap<Key, Value>();
  return (key) => {
    if (!built.has(key)) built.set(key, build(key));
    return built.get(key) as Value;
  };
}
