// What `postMessage` carries between the store and one of its threads.
import { claim, type Form, settle } from "./messages.ts";
import type { Failure, Group, Hints, Invocation, Reply } from "./protocol.ts";

const FORMS = new Map(Object.entries<Form<Hints, unknown>>({ claim, settle }));

/** After the group come each command's name and its arguments, in turn. */
export type BatchMessage = [group: Group, ...commands: unknown[]];
/** Nearly always, no command has failed. */
export type RepliesMessage = [values: unknown[], failures: (Failure | null)[] | null];

export function sendableBatch(batch: Invocation[], group: Group): BatchMessage {
  const message: BatchMessage = [group];
  for (const [name, args] of batch) message.push(name, FORMS.get(name)?.flatten(args) ?? args);
  return message;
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

export const sendableReplies = (replies: Reply[]): RepliesMessage => [
  replies.map((reply) => ("value" in reply ? reply.value : null)),
  replies.some(failureOf) ? replies.map(failureOf) : null,
];

export const receivedReplies = ([values, failures]: RepliesMessage): Reply[] =>
  values.map((value, i) => failures?.[i] ?? { value });
