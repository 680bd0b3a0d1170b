import type { Hash } from "node:crypto";
import { canonicalNumber } from "./canonical.ts";
import { type JsonOutline, QUOTE } from "./json-outline.ts";
import { TokenWriter } from "./token-writer.ts";

const KNOWN_SHAPES = 256;

/** What an object's names come to. */
interface Shape {
  /** The names, as items of the first object that had them. */
  names: number[];
  /** The sorted names, as a token. */
  token: Buffer;
  /** The members that count, by name. */
  order: number[];
}

/**
 * Feeds a hash the very tokens that `canonical` would make of a JSON text's value, each after a comma, straight from
 * the text. Stored fingerprints depend on the two agreeing.
 */
export function hashJson(outline: JsonOutline, hash: Hash): void {
  const { bytes } = outline;
  const out = new TokenWriter(hash);
  /** The objects of a large body mostly have the same few shapes, and sorting is most of the work. */
  const shapes = new Array<Shape | undefined>(KNOWN_SHAPES).fill(undefined);
  /** The names of the objects that are open. Each is followed by its value. */
  const open: number[] = [];
  let top = 0;

  const textOf = (item: number) => bytes.toString("utf8", outline.startOf(item), outline.endOf(item));
  const stringOf = (item: number): string =>
    outline.kindOf(item) === "plain" ? textOf(item).slice(1, -1) : JSON.parse(textOf(item));

  function writeValue(item: number): void {
    const kind = outline.kindOf(item);
    if (kind === "plain") out.copy(bytes, outline.startOf(item), outline.endOf(item));
    else if (kind === "object") writeObject(item);
    else if (kind === "array") writeArray(item);
    else if (bytes[outline.startOf(item)] !== QUOTE) out.write(canonicalNumber(textOf(item)));
    else out.copy(Buffer.from(JSON.stringify(stringOf(item))));
  }

  function writeArray(item: number): void {
    const end = outline.after(item);
    let size = 0;
    for (let element = item + 1; element < end; element = outline.after(element)) size++;
    out.write(`[${size}]`);
    for (let element = item + 1; element < end; element = outline.after(element)) writeValue(element);
  }

  function writeObject(item: number): void {
    const end = outline.after(item);
    const base = top;
    for (let name = item + 1; name < end; name = outline.after(name + 1)) open[top++] = name;
    const size = top - base;

    const slot = size && (size * 31 + (bytes[outline.startOf(item + 1) + 1] as number)) % KNOWN_SHAPES;
    const known = shapes[slot];
    const shape = known?.names.length === size && hasNames(known, base) ? known : shapeOf(open.slice(base, top));
    shapes[slot] = shape;
    out.copy(shape.token);
    for (const member of shape.order) writeValue((open[base + member] as number) + 1);
    top = base;
  }

  /** Two names that agree up to one's closing quote are the same, so their lengths need no comparing. */
  function hasNames({ names }: Shape, base: number): boolean {
    for (let member = 0; member < names.length; member++) {
      const name = names[member] as number;
      let other = outline.startOf(open[base + member] as number);
      for (let at = outline.startOf(name), end = outline.endOf(name); at < end; ) {
        if (bytes[at++] !== bytes[other++]) return false;
      }
    }
    return true;
  }

  function shapeOf(names: number[]): Shape {
    const texts = names.map(stringOf);
    const nameOf = (member = -1) => texts[member] as string;
    const sorted = texts.map((_, i) => i).sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : nameOf(a) > nameOf(b) ? 1 : 0));
    // Of members with the same name only the last counts, as in `JSON.parse`.
    const order = sorted.filter((member, i) => nameOf(member) !== nameOf(sorted[i + 1]));
    return { names, order, token: Buffer.from(JSON.stringify(order.map((member) => nameOf(member)))) };
  }

  writeValue(0);
  out.flush();
}
