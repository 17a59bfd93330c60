/** What a `Heap` holds. Lower keys come first: by `first`, then `second`, then `order`. */
export interface HeapItem {
  first: number;
  second: number;
  order: number;
  /** Its place in the heap, or -1. Only the heap writes it. */
  index: number;
}

/** Whether `a` comes before `b`. */
export function precedes(a: HeapItem, b: HeapItem): boolean {
  return a.first !== b.first ? a.first < b.first : a.second !== b.second ? a.second < b.second : a.order < b.order;
}

/** A binary heap, first item at 0. Its items know their place, so that any of them can leave in O(log n). */
export type Heap<Item extends HeapItem> = Item[];

/** Adds an item, moving it up from the free index `hole` to its place. Only `remove` gives a `hole`. */
export function push<Item extends HeapItem>(heap: Heap<Item>, item: Item, hole: number = heap.length): void {
  let at = hole;
  while (at > 0 && precedes(item, heap[(at - 1) >> 1])) {
    heap[at] = heap[(at - 1) >> 1];
    heap[at].index = at;
    at = (at - 1) >> 1;
  }
  heap[at] = item;
  item.index = at;
}

/** Takes an item out, if it is in. */
export function remove<Item extends HeapItem>(heap: Heap<Item>, item: Item): void {
  let at = item.index;
  if (at < 0) return;
  item.index = -1;
  const last = heap.pop() as Item;
  if (last === item) return;
  // The last item has to fill the gap, and most likely belongs near the bottom. So move the gap all the way down, which
  // takes one comparison a level instead of two, and let the item rise from there.
  for (let child = 2 * at + 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
    heap[at] = heap[child];
    heap[at].index = at;
    at = child;
  }
  push(heap, last, at);
}
