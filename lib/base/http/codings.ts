import type { Transform } from "node:stream";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { type HeaderMap, header } from "./message.ts";

/** One way of compressing a body, and Node's calls that undo it, off the request thread. */
export interface Coding {
  /** Rejects if the bytes are not in this coding, or if the result would be over `maxOutputLength`. */
  decode(bytes: Uint8Array, options: zlib.ZlibOptions): Promise<Buffer>;
  /** Whether a body in this coding can begin with these bytes. */
  begins(bytes: Uint8Array): Promise<boolean>;
  /** Takes an input that ends early as complete: it is the transport that tells whether it was. */
  stream(): Transform;
}

export const isPastLimit = (error: unknown) => (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";

function coding(undo: typeof zlib.unzip, create: (options: object) => Transform, finishFlush?: number): Coding {
  const decode: Coding["decode"] = promisify(undo);
  return {
    decode,
    begins: (bytes) => decode(bytes, { finishFlush, maxOutputLength: 1 }).then(() => true, isPastLimit),
    stream: () => create({ finishFlush }),
  };
}

const zip = coding(zlib.unzip, zlib.createUnzip, zlib.constants.Z_SYNC_FLUSH);
const CODINGS = new Map([
  ["gzip", zip],
  ["x-gzip", zip],
  ["deflate", zip],
  ["br", coding(zlib.brotliDecompress, zlib.createBrotliDecompress, zlib.constants.BROTLI_OPERATION_FLUSH)],
]);

// From Node 22.15.
const { zstdDecompress, createZstdDecompress } = zlib as {
  zstdDecompress?: typeof zlib.unzip;
  createZstdDecompress?: () => Transform;
};
if (zstdDecompress && createZstdDecompress) {
  const ZSTD_E_FLUSH = 1;
  CODINGS.set("zstd", coding(zstdDecompress, createZstdDecompress, ZSTD_E_FLUSH));
}

export const CODING_NAMES = [...CODINGS.keys()].filter((name) => name !== "x-gzip");

/** Null for a plain body, and `unknown` for a coding that this Node lacks, or for several on top of each other. */
export function codingOf(headers: Partial<HeaderMap>): Coding | "unknown" | null {
  const names = header(headers, "content-encoding")
    ?.toLowerCase()
    .split(/\s*,\s*/)
    .filter((name) => name !== "" && name !== "identity");
  if (!names?.length) return null;
  return CODINGS.get(names.join()) ?? "unknown";
}
