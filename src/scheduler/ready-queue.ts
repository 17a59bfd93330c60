import { type Heap, type HeapItem, precedes, push, remove } from "../core/heap.ts";

/** What a `ReadyQueue` holds. Its `index` is -1 while it is not in one. Only the queue writes these fields. */
export interface Queued extends HeapItem {
  previous: Queued | undefined;
  next: Queued | undefined;
}

/** The `index` of an item that is in the list. */
const IN_LIST = 2 ** 29;

/** Items by urgency. Most come in that order, and so go to the end of a list. The others go in a heap. */
export class ReadyQueue<Item extends Queued> {
  readonly #heap: Heap<Item> = [];
  #head: Queued | undefined;
  #tail: Queued | undefined;

  /** The most urgent item. */
  first(): Item | undefined {
    const head = this.#head as Item | undefined;
    if (this.#heap.length === 0) return head;
    return head && precedes(head, this.#heap[0]) ? head : this.#heap[0];
  }

  add(item: Item): void {
    const tail = this.#tail;
    if (tail && precedes(item, tail)) {
      push(this.#heap, item);
      return;
    }
    item.index = IN_LIST;
    item.previous = tail;
    if (tail) tail.next = item;
    else this.#head = item;
    this.#tail = item;
  }

  /** Takes an item out, if it is in. */
  remove(item: Item): void {
    if (item.index !== IN_LIST) {
      remove(this.#heap, item);
      return;
    }
    const { previous, next } = item;
    if (previous) previous.next = next;
    else this.#head = next;
    if (next) next.previous = previous;
    else this.#tail = previous;
    item.index = -1;
    item.previous = item.next = undefined;
  }

  all(): Item[] {
    const items = [...this.#heap];
    for (let item = this.#head; item; item = item.next) items.push(item as Item);
    return items;
  }
}
