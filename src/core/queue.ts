/** First in, first out, at a cost that does not grow with its length, as that of an array's `shift` does. */
export class Queue<Item> {
  size = 0;
  /** Items are added to one list and taken from the other, which is reversed. */
  #added: Item[] = [];
  #leaving: Item[] = [];

  add(item: Item): void {
    this.#added.push(item);
    this.size++;
  }

  /** Takes the oldest item. There must be one. */
  take(): Item {
    if (this.#leaving.length === 0) {
      const empty = this.#leaving;
      this.#leaving = this.#added.reverse();
      this.#added = empty;
    }
    this.size--;
    return this.#leaving.pop() as Item;
  }
}
