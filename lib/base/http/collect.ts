import type { Readable } from "node:stream";

/** Told how many bytes there are so far. If it gives a promise, no more are read until that resolves. */
export type MakeRoom = (size: number) => Promise<void> | undefined;

/**
 * Reads a stream into one buffer. Past `limit` it gives null, and leaves the stream paused with all of its bytes
 * still to be read. If `makeRoom` rejects, so does this, with the stream paused.
 */
export function collect(stream: Readable, limit: number, makeRoom?: MakeRoom): Promise<Buffer | null> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;
    let room: Promise<void> | undefined;

    function onData(chunk: Buffer) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) {
        stream.off("data", onData).pause();
        for (const read of chunks.reverse()) stream.unshift(read);
        chunks = [];
        return resolve(null);
      }
      room = makeRoom?.(size);
      if (!room) return;
      stream.pause();
      room.then(() => stream.resume(), fail);
    }

    function fail(error: unknown) {
      stream.off("data", onData);
      chunks = [];
      reject(error);
    }

    function finish() {
      resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      chunks = [];
    }

    const cut = () => fail(stream.errored ?? new Error("The stream was cut"));
    if (stream.destroyed) return cut();
    stream
      .on("data", onData)
      .on("error", fail)
      .on("close", () => stream.readableEnded || cut())
      // A paused stream still ends, if its last chunk has been read.
      .on("end", () => (room ? room.then(finish, fail) : finish()));
  });
}
