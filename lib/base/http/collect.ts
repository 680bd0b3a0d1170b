import type { Readable } from "node:stream";

/**
 * Reads a stream into one buffer. Past `limit` it gives null, and leaves the stream paused with all of its bytes
 * still to be read. If `onChunk` throws, the promise rejects and the rest of the stream is discarded.
 */
export function collect(stream: Readable, limit: number, onChunk?: (size: number) => void): Promise<Buffer | null> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;

    function onData(chunk: Buffer) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) {
        stream.off("data", onData).pause();
        for (const read of chunks.reverse()) stream.unshift(read);
        chunks = [];
        return resolve(null);
      }
      try {
        onChunk?.(chunk.length);
      } catch (error) {
        stream.off("data", onData);
        chunks = [];
        reject(error);
      }
    }

    const cut = () => reject(stream.errored ?? new Error("The stream was cut"));
    if (stream.destroyed) return cut();
    stream
      .on("data", onData)
      .on("error", reject)
      .on("close", () => stream.readableEnded || cut())
      .on("end", () => {
        resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
        chunks = [];
      });
  });
}
