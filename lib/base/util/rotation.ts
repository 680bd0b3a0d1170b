interface Line<Item> {
  owner: string;
  items: Item[];
}

/** A queue whose owners take turns, so that one with many items delays another by only one of them. */
export class Rotation<Item> {
  readonly #lines = new Map<string, Line<Item>>();
  /** The lines, starting with the one whose turn it is. */
  readonly #turns: Line<Item>[] = [];

  /** `ahead`: it goes before its owner's other items. */
  push(owner: string, item: Item, ahead = false): void {
    const line = this.#lines.get(owner);
    if (line && ahead) line.items.unshift(item);
    else if (line) line.items.push(item);
    else {
      const first = { owner, items: [item] };
      this.#lines.set(owner, first);
      this.#turns.push(first);
    }
  }

  hasOtherThan(owner: string): boolean {
    return this.#lines.size > (this.#lines.has(owner) ? 1 : 0);
  }

  /** The next item. Owners in `except` are passed over, and keep their places. */
  take(except?: string[]): Item | undefined {
    const line = except ? this.#removeFirstBut(except) : this.#turns.shift();
    if (!line) return undefined;
    const item = line.items.shift();
    if (line.items.length > 0) this.#turns.push(line);
    else this.#lines.delete(line.owner);
    return item;
  }

  #removeFirstBut(except: string[]): Line<Item> | undefined {
    const place = this.#turns.findIndex(({ owner }) => !except.includes(owner));
    return place < 0 ? undefined : this.#turns.splice(place, 1)[0];
  }
}
