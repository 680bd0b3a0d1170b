// PostgreSQL's binary form of a one-dimensional array. As text, each item would be escaped here and parsed there.
import pg from "pg";

const { TEXT, INT8, BYTEA } = pg.types.builtins;
const ITEM_TYPES = { text: TEXT, bigint: INT8, bytea: BYTEA };

export type ItemType = keyof typeof ITEM_TYPES;

const WORD_BYTES = 4;
const NULL_LENGTH = -1;

function sizeOf(item: unknown): number {
  if (typeof item === "string") return Buffer.byteLength(item);
  return item instanceof Uint8Array ? item.length : item === null ? 0 : 2 * WORD_BYTES;
}

export function encodeArray(type: ItemType, items: unknown[]): Buffer {
  // Dimensions, whether there may be nulls, the items' type, their count, and the first index.
  const head = [1, 1, ITEM_TYPES[type], items.length, 1];
  const size = items.reduce((sum: number, item) => sum + WORD_BYTES + sizeOf(item), head.length * WORD_BYTES);
  const buffer = Buffer.allocUnsafe(size);
  let end = 0;
  for (const word of head) end = buffer.writeInt32BE(word, end);
  for (const item of items) {
    const length = item === null ? NULL_LENGTH : writeItem(buffer, end + WORD_BYTES, type, item);
    end = buffer.writeInt32BE(length, end) + Math.max(length, 0);
  }
  return buffer;
}

/** Returns the bytes written. */
function writeItem(buffer: Buffer, at: number, type: ItemType, item: unknown): number {
  if (type === "text" && typeof item === "string") return buffer.write(item, at);
  if (type === "bytea" && item instanceof Uint8Array) {
    buffer.set(item, at);
    return item.length;
  }
  if (type !== "bigint" || typeof item !== "number" || !Number.isInteger(item))
    throw new TypeError(`A column of type ${type} cannot hold this ${typeof item}`);
  return buffer.writeUInt32BE(item >>> 0, buffer.writeInt32BE(Math.floor(item / 2 ** 32), at)) - at;
}
