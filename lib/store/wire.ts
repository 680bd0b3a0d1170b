// What `postMessage` carries between the store and one of its threads.
import type { PartArgs } from "../domain/bodies/commands.ts";
import type { Claim, Stored } from "../domain/operations/claim.ts";
import { appendLog, claim, type Form, settle, settleJob, stored } from "./messages.ts";
import type { Failure, Group, Hints, Invocation, Reply } from "./protocol.ts";

const FORMS = new Map(Object.entries<Form<object, unknown>>({ claim, settle, settleJob, appendLog }));

/** After the batch's number and its group come each command's name and its arguments, in turn. */
export type BatchMessage = [id: number, group: Group, ...commands: unknown[]];
/** Nearly always, no command has failed. `replays` has the places of the values that are flat stored answers. */
export type RepliesMessage = [id: number, values: unknown[], failures: (Failure | null)[] | null, replays: number[]];

/** `lend` gives memory that both threads can read, and that is this batch's until it has been answered. */
export function sendableBatch(
  id: number,
  batch: Invocation[],
  group: Group,
  lend: () => SharedArrayBuffer,
): BatchMessage {
  const message: BatchMessage = [id, group];
  for (const [name, args] of batch) {
    if (name === "putBodyPart") {
      // A new buffer for each part would keep both threads collecting garbage.
      const part = (args as PartArgs).bytes;
      const bytes = new Uint8Array(lend(), 0, part.length);
      bytes.set(part);
      message.push(name, { ...args, bytes });
    } else message.push(name, FORMS.get(name)?.flatten(args) ?? args);
  }
  return message;
}

export function receivedBatch(message: BatchMessage): { id: number; group: Group; batch: Invocation[] } {
  const batch: Invocation[] = [];
  for (let i = 2; i < message.length; i += 2) {
    const name = message[i] as string;
    batch.push([name, FORMS.get(name)?.restore(message[i + 1]) ?? (message[i + 1] as Hints)]);
  }
  return { id: message[0], group: message[1], batch };
}

const failureOf = (reply: Reply) => ("error" in reply ? reply : null);

/** The arguments of `postMessage`. A result that is only bytes is a body's part, whose buffer is handed over whole. */
export function sendableReplies(
  id: number,
  batch: Invocation[],
  replies: Reply[],
): [RepliesMessage, handedOver: ArrayBuffer[]] {
  const replays: number[] = [];
  const values = replies.map((reply, place) => {
    const value = "value" in reply ? reply.value : null;
    if (batch[place]?.[0] !== "claim" || (value as Claim | null)?.kind !== "stored") return value;
    replays.push(place);
    return stored.flatten(value as Stored);
  });
  const handedOver = values.filter(Buffer.isBuffer).map(({ buffer }) => buffer as ArrayBuffer);
  return [[id, values, replies.some(failureOf) ? replies.map(failureOf) : null, replays], handedOver];
}

export function receivedReplies([, values, failures, replays]: RepliesMessage): Reply[] {
  for (const place of replays) values[place] = stored.restore(values[place] as ReturnType<typeof stored.flatten>);
  return values.map((value, i) => failures?.[i] ?? { value });
}
