import { isUtf8 } from "node:buffer";
import { sha256 } from "../util/hash.ts";
import { LimitError } from "./canonical.ts";

/** Forms, queries and bytes as JSON values that are equal exactly when the originals mean the same. */

const MAX_FORM_FIELDS = 50_000;
const SHOWN_BYTES = 1024;

type Fields = Record<string, unknown>;

/** Short text stands for itself, so that a conflict can show it. */
export const describeBytes = (bytes: Buffer) =>
  bytes.length <= SHOWN_BYTES && isUtf8(bytes) ? bytes.toString() : { bytes: bytes.length, sha256: sha256(bytes) };

/** Gathers fields by name. A repeated name keeps its values in order, in an array. */
export class FieldsByName {
  // While it has no prototype, `__proto__` is a name like any other.
  readonly #fields: Fields = Object.create(null);

  add(entries: [name: string, value: unknown][]): this {
    for (const [name, value] of entries) {
      const earlier = this.#fields[name];
      if (Array.isArray(earlier)) earlier.push(value);
      else this.#fields[name] = earlier === undefined ? value : [earlier, value];
    }
    return this;
  }

  finish(): Fields {
    return Object.setPrototypeOf(this.#fields, Object.prototype);
  }
}

export const byName = (entries: [string, unknown][]) => new FieldsByName().add(entries).finish();

export function limitFields(count: number): void {
  if (count > MAX_FORM_FIELDS) throw new LimitError(`It has more than the limit of ${MAX_FORM_FIELDS} fields`);
}

/**
 * Takes a byte for each character. URLSearchParams would turn every byte that is not UTF-8 into U+FFFD, and so make
 * two different Latin-1 values the same.
 */
export function describeForm(latin1: string): Fields {
  if (latin1 === "") return {};
  const decode = (text: string) =>
    Buffer.from(
      text.replaceAll("+", " ").replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
      "latin1",
    );
  const pairs = latin1.split("&", MAX_FORM_FIELDS + 1);
  limitFields(pairs.length);
  return byName(
    pairs.filter(Boolean).map((pair) => {
      const equals = pair.includes("=") ? pair.indexOf("=") : pair.length;
      const name = decode(pair.slice(0, equals));
      return [
        isUtf8(name) ? name.toString() : `\0${name.toString("hex")}`,
        describeBytes(decode(pair.slice(equals + 1))),
      ];
    }),
  );
}
