/** Items that may be made on demand, so that only those in view cost anything. An array is one. */
export interface List<Item> {
  readonly length: number;
  at(index: number): Item | undefined;
}

export function mapped<From, To>(list: List<From>, make: (item: From, index: number) => To): List<To> {
  return {
    length: list.length,
    at(index) {
      const item = list.at(index);
      return item === undefined ? undefined : make(item, index);
    },
  };
}

export function joined<Item>(lists: readonly List<Item>[]): List<Item> {
  let length = 0;
  const ends = lists.map((list) => (length += list.length));
  return {
    length,
    at(index) {
      let low = 0;
      for (let high = ends.length; low < high;) {
        const middle = (low + high) >> 1;
        if ((ends[middle] ?? 0) > index) high = middle;
        else low = middle + 1;
      }
      return lists[low]?.at(index - (ends[low - 1] ?? 0));
    },
  };
}

export function itemsOf<Item>(list: List<Item>, start = 0, end = list.length): Item[] {
  const items: Item[] = [];
  for (let index = start, item; index < end && (item = list.at(index)) !== undefined; index++) items.push(item);
  return items;
}
