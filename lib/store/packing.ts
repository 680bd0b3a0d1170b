// Between threads, a structured clone spells out each object's names, and the reader looks each of them up again.
// A batch has many objects of few shapes, so it travels faster as one text and one list of numbers.
import type { Lane } from "../../db/connection.ts";
import { asBuffer } from "../base/util/bytes.ts";
import { KIB } from "../base/util/units.ts";
import { type Shape, shapeById, shapeOf } from "./shapes.ts";

/** `codes` has an entry for each value, depth first. One that is not negative is the length of a string in `text`. */
type Packed = [codes: Float64Array, text: string, shapeIds: string[], cloned: unknown[]];

/** A number, a length or an index follows each of the first four. From the last down, a code stands for a shape. */
const [NUMBER, ARRAY, BYTES, CLONED, NULL, TRUE, FALSE, OBJECT] = [-1, -2, -3, -4, -5, -6, -7, -8];

/** A longer string or body is cloned, which copies it fewer times. */
const MAX_PACKED_LENGTH = 2 * KIB;

/** What `postMessage` carries between the store and one of its threads. */
export interface Wire {
  pack(value: unknown): unknown;
  unpack(message: unknown): unknown;
}

const same = (value: unknown) => value;

/** Reads are not packed: some are cached for long, and whoever keeps a piece of `text` keeps all of it. */
export const wireFor = (lane: Lane): Wire => (lane === "write" ? { pack, unpack } : { pack: same, unpack: same });

function pack(root: unknown): Packed {
  const codes: number[] = [];
  const shapes: Shape[] = [];
  const cloned: unknown[] = [];
  let text = "";

  function put(value: unknown): void {
    if (typeof value === "string" && value.length <= MAX_PACKED_LENGTH) {
      codes.push(value.length);
      text += value;
    } else if (typeof value === "number") codes.push(NUMBER, value);
    else if (value === null) codes.push(NULL);
    else if (typeof value === "boolean") codes.push(value ? TRUE : FALSE);
    else if (typeof value !== "object") clone(value);
    else if (Array.isArray(value)) {
      codes.push(ARRAY, value.length);
      for (const item of value) put(item);
    } else if (value instanceof Uint8Array) putBytes(value);
    else putObject(value, shapeOf(value));
  }

  function putBytes(bytes: Uint8Array): void {
    // Cloning a view would copy all of the buffer under it.
    if (bytes.length > MAX_PACKED_LENGTH) clone(bytes.length < bytes.buffer.byteLength ? new Uint8Array(bytes) : bytes);
    else {
      codes.push(BYTES, bytes.length);
      text += asBuffer(bytes).toString("latin1");
    }
  }

  function putObject(object: object, shape: Shape | undefined): void {
    if (shape) {
      const index = shapes.indexOf(shape);
      codes.push(OBJECT - (index < 0 ? shapes.push(shape) - 1 : index));
      shape.spill(object, put);
    } else clone(object);
  }

  function clone(value: unknown): void {
    codes.push(CLONED, cloned.push(value) - 1);
  }

  put(root);
  return [new Float64Array(codes), text, shapes.map(({ id }) => id), cloned];
}

function unpack([codes, text, shapeIds, cloned]: Packed): unknown {
  const shapes = shapeIds.map(shapeById);
  let codeAt = 0;
  let textAt = 0;
  const nextCode = () => codes[codeAt++] as number;

  function nextText(length: number): string {
    textAt += length;
    return text.slice(textAt - length, textAt);
  }

  function next(): unknown {
    const code = nextCode();
    if (code >= 0) return nextText(code);
    if (code <= OBJECT) return shapes[OBJECT - code]?.build(next);
    if (code === NUMBER) return nextCode();
    if (code === BYTES) return Buffer.from(nextText(nextCode()), "latin1");
    if (code === CLONED) return cloned[nextCode()];
    if (code !== ARRAY) return code === NULL ? null : code === TRUE;
    const items = [];
    for (let left = nextCode(); left > 0; left--) items.push(next());
    return items;
  }

  return next();
}
