import type { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { KIB } from "../util/units.ts";

/** By now `makeRoom` has been asked for all of it. */
const LONG_BYTES = 128 * KIB;
/** Node would read 2 MiB from each socket in one turn of its event loop, and small calls wait for several turns. */
export const BYTES_PER_TURN = 256 * KIB;

/** How a body shares the node. While either's promise is pending, no more is read. */
interface Sharing {
  /** Told how many bytes there are so far. */
  makeRoom(size: number): Promise<void> | undefined;
  /** Asked after each piece of a long body. */
  takeTurn(): Promise<void>;
}

const ALONE: Sharing = { makeRoom: () => undefined, takeTurn: () => setImmediate() };

/**
 * Reads a stream into one buffer. Past `limit` it gives null, and leaves the stream paused with all of its bytes
 * still to be read. If `makeRoom` rejects, so does this, with the stream paused.
 *
 * A long body of the `declared` length is copied into place as it comes, so that it is never held twice.
 */
export function collect(stream: Readable, limit: number, sharing = ALONE, declared = 0): Promise<Buffer | null> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let size = 0;
    let whole: Buffer | undefined;
    let room: Promise<void> | undefined;

    function add(chunk: Buffer) {
      const fits = size + chunk.length <= declared;
      if (fits && !whole && size > LONG_BYTES) {
        whole = Buffer.allocUnsafe(Math.min(declared, limit));
        Buffer.concat(chunks).copy(whole);
      }
      if (whole && size + chunk.length <= whole.length) chunks = [whole.subarray(0, size + chunk.copy(whole, size))];
      else chunks.push(chunk);
      size += chunk.length;
    }

    function onData(chunk: Buffer) {
      add(chunk);
      if (size > limit) {
        stream.off("data", onData).pause();
        for (const read of chunks.reverse()) stream.unshift(read);
        drop();
        return resolve(null);
      }
      room = sharing.makeRoom(size) ?? (size % BYTES_PER_TURN < chunk.length ? sharing.takeTurn() : undefined);
      if (!room) return;
      stream.pause();
      room.then(() => stream.resume(), fail);
    }

    /** The stream keeps these functions, and with them whatever they can reach. */
    function drop() {
      chunks = [];
      whole = undefined;
    }

    function fail(error: unknown) {
      stream.off("data", onData);
      drop();
      reject(error);
    }

    function finish() {
      resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      drop();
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
