import { countParts, type LargeBody, PART_BYTES } from "../../db/large-body.ts";
import { StoreError } from "./protocol.ts";
import type { Store } from "./store.ts";

export interface LargeRead {
  customerId: string;
  body: LargeBody;
  /** Text to put before it and after it. */
  around?: readonly [string, string];
  /** Called before any memory is taken, and not at all if another reader has the same bytes already. */
  reserve?(): Promise<void> | undefined;
}

// A body never changes, so all who are sending it at once share one buffer, which none of them may change.
const inUse = new Map<string, Promise<Buffer> | WeakRef<Buffer>>();
const unused = new FinalizationRegistry<{ key: string; held: WeakRef<Buffer> }>(({ key, held }) => {
  if (inUse.get(key) === held) inUse.delete(key);
});

/** Reads a large body a part at a time. It rejects if the body has been deleted since its row was read. */
export async function readLargeBody(store: Store, read: LargeRead): Promise<Buffer> {
  const key = JSON.stringify([read.customerId, read.body.id, read.around]);
  const known = inUse.get(key);
  const shared = known instanceof WeakRef ? known.deref() : known;
  if (shared) return shared;

  const reading = readOwnCopy(store, read);
  inUse.set(key, reading);
  const buffer = await reading.finally(() => inUse.delete(key));
  const held = new WeakRef(buffer);
  inUse.set(key, held);
  unused.register(buffer, { key, held });
  return buffer;
}

/** For a reader who may change the bytes, as a handler may. */
export async function readOwnCopy(
  store: Store,
  { customerId, body, around = ["", ""], reserve }: LargeRead,
): Promise<Buffer> {
  await reserve?.();
  const [before, after] = around;
  const buffer = Buffer.allocUnsafe(Buffer.byteLength(before) + body.length + Buffer.byteLength(after));
  let end = buffer.write(before);
  for (let number = 0; number < countParts(body); number++) {
    const part = await store.scan.getBodyPart({ customerId, id: body.id, number });
    if (part?.length !== Math.min(PART_BYTES, body.length - number * PART_BYTES))
      throw new StoreError("A large body was deleted while it was being read");
    buffer.set(part, end);
    end += part.length;
  }
  buffer.write(after, end);
  return buffer;
}
