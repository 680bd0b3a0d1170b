/** Stands in a row for a body that is kept in parts, in a table of their own. */
export interface LargeBody {
  id: string;
  /** In bytes. */
  length: number;
}

export type StoredBody = Uint8Array | LargeBody;

export const isLarge = (body: StoredBody | string | null | undefined): body is LargeBody =>
  typeof body === "object" && body !== null && "id" in body;

/** PostgreSQL sends a part in hex, and decoding one of this size takes the request thread a few milliseconds. */
export const PART_BYTES = 256 * 1024;
export const countParts = ({ length }: LargeBody) => Math.ceil(length / PART_BYTES);

// One column holds either kind, so whatever empties it drops both. A large body's ID and length follow this mark.
const MARK = Buffer.from("\xffoncegate-body:", "latin1");
/** A customer's own bytes may begin with the mark too. Then they are stored after this. */
const ESCAPE = Buffer.concat([MARK, Buffer.from("=")]);

const startsWith = (bytes: Uint8Array, start: Buffer) =>
  bytes[0] === start[0] && start.equals(bytes.subarray(0, start.length));

export function bodyToColumn(body: StoredBody): Uint8Array {
  if (isLarge(body)) return Buffer.concat([MARK, Buffer.from(`${body.id} ${body.length}`)]);
  return startsWith(body, MARK) ? Buffer.concat([ESCAPE, body]) : body;
}

export function bodyFromColumn(stored: Buffer): StoredBody {
  if (!startsWith(stored, MARK)) return stored;
  if (startsWith(stored, ESCAPE)) return stored.subarray(ESCAPE.length);
  const [id = "", length] = stored.toString("latin1", MARK.length).split(" ");
  return { id, length: Number(length) };
}
