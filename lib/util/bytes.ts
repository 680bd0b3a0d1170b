export const EMPTY = new Uint8Array(0);

/** A view, not a copy. */
export const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const utf8 = (bytes: Uint8Array) => asBuffer(bytes).toString();

/** A small Buffer is a slice of a larger pool, all of which would be copied on its way to the store's thread. */
export const unpooled = (bytes: Uint8Array) =>
  bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
