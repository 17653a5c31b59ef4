// One model goes by several spellings: with its vendor, with a cloud's region and revision, with dots or dashes.

/** The one spelling by which the catalogue is searched. It keeps a date, and Bedrock's `global.`, which costs less. */
export function plainModelName(id: string): string {
  return id
    .toLowerCase()
    .replace(/^.*\//, '')
    .replace(/^(?:(global\.)|[a-z-]+\.)?(?:anthropic|openai)\.(.+?)(?:-v\d+(?::\d+)?)?$/, '$1$2')
    .replace(/[.@]/g, '-');
}

/** The entry for this very model, or for the one of which it is a dated snapshot. Never a relative's. */
export function entryFor<Value>(id: string, table: Record<string, Value>): Value | undefined {
  const name = plainModelName(id);
  const found = [name, name.replace(/-(20\d\d-?\d\d-?\d\d|latest)$/, '')].find((each) => Object.hasOwn(table, each));
  return found === undefined ? undefined : table[found];
}
