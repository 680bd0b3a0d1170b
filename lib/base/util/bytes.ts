export const EMPTY = new Uint8Array(0);

/** A view, not a copy. */
export const asBuffer = (bytes: Uint8Array) =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const utf8 = (bytes: Uint8Array) => asBuffer(bytes).toString();
