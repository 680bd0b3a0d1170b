// What `postMessage` carries between the store and one of its threads.
import type { PartArgs } from "../domain/bodies/commands.ts";
import { claim, type Form, settle } from "./messages.ts";
import type { Failure, Group, Hints, Invocation, Reply } from "./protocol.ts";

const FORMS = new Map(Object.entries<Form<Hints, unknown>>({ claim, settle }));

/** After the group come each command's name and its arguments, in turn. */
export type BatchMessage = [group: Group, ...commands: unknown[]];
/** Nearly always, no command has failed. */
export type RepliesMessage = [values: unknown[], failures: (Failure | null)[] | null];

/** The arguments of `postMessage`: a message, and the buffers that it hands over rather than copies. */
type Sendable<Message> = [message: Message, handedOver: ArrayBuffer[]];

export function sendableBatch(batch: Invocation[], group: Group): Sendable<BatchMessage> {
  const message: BatchMessage = [group];
  const handedOver: ArrayBuffer[] = [];
  for (const [name, args] of batch) {
    if (name === "putBodyPart") {
      // The part is a view of a body that is still to be sent, so it is copied, but only this once.
      const bytes = new Uint8Array((args as PartArgs).bytes);
      message.push(name, { ...args, bytes });
      handedOver.push(bytes.buffer);
    } else message.push(name, FORMS.get(name)?.flatten(args) ?? args);
  }
  return [message, handedOver];
}

export function receivedBatch(message: BatchMessage): { group: Group; batch: Invocation[] } {
  const batch: Invocation[] = [];
  for (let i = 1; i < message.length; i += 2) {
    const name = message[i] as string;
    batch.push([name, FORMS.get(name)?.restore(message[i + 1]) ?? (message[i + 1] as Hints)]);
  }
  return { group: message[0], batch };
}

const failureOf = (reply: Reply) => ("error" in reply ? reply : null);

/** A result that is only bytes is a body's part, in a buffer that the driver made for it. */
export function sendableReplies(replies: Reply[]): Sendable<RepliesMessage> {
  const values = replies.map((reply) => ("value" in reply ? reply.value : null));
  const handedOver = values.filter(Buffer.isBuffer).map(({ buffer }) => buffer as ArrayBuffer);
  return [[values, replies.some(failureOf) ? replies.map(failureOf) : null], handedOver];
}

export const receivedReplies = ([values, failures]: RepliesMessage): Reply[] =>
  values.map((value, i) => failures?.[i] ?? { value });
