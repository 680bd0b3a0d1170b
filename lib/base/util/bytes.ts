export const EMPTY = new Uint8Array(0);

/** A view, not a copy. */
export const asBuffer = (bytes: Uint8Array) =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** Views of this size, but for the last. */
export const piecesOf = (bytes: Uint8Array, size: number) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));

export const utf8 = (bytes: Uint8Array) => asBuffer(bytes).toString();
