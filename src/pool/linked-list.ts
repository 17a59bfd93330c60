/** What a `LinkedList` holds. Only the list writes these. */
export interface Linked<Item> {
  previous: Item | undefined;
  next: Item | undefined;
}

/** A list that any item can leave in constant time. An array's `shift` would take a tenth of a tiny call's time. */
export class LinkedList<Item extends Linked<Item>> {
  first: Item | undefined = undefined;
  last: Item | undefined = undefined;
  length = 0;

  push(item: Item): void {
    item.previous = this.last;
    if (this.last) this.last.next = item;
    else this.first = item;
    this.last = item;
    this.length++;
  }

  remove(item: Item): void {
    const { previous, next } = item;
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.last = previous;
    item.previous = item.next = undefined;
    this.length--;
  }

  /** The items in order, from `start` on. */
  toArray(start: Item | undefined = this.first): Item[] {
    const items: Item[] = [];
    for (let item = start; item; item = item.next) items.push(item);
    return items;
  }
}
