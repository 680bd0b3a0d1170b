import { type BufferedAnswer, mediaType } from "../../base/http/message.ts";
import { utf8 } from "../../base/util/bytes.ts";
import type { Effects } from "../../domain/operations/transitions.ts";
import type { Answered } from "../run/run.ts";
import type { Work } from "../work.ts";

export const TAIL_BYTES = 256;

/** What a success is to commit. `tail` is the end of a body that was streamed. */
export function effectsOf(work: Work, { answer, charge, quota }: Answered, tail?: Uint8Array): Effects {
  const { runtime, call, records } = work;
  const isEventStream = work.route.price !== undefined && mediaType(answer.headers) === "text/event-stream";
  const last = isEventStream ? (tail ?? (answer as BufferedAnswer).body).subarray(-TAIL_BYTES) : undefined;
  const comment = last && /(?:^|[\r\n]): ?oncegate-charge +(\d{1,15})\s*$/i.exec(utf8(last))?.[1];

  const quotas: Effects["quotas"] = [];
  for (const name in quota) {
    const monthly = call.caller?.quotas.get(name)?.monthly;
    if (monthly !== undefined) quotas.push({ name, amount: quota[name] ?? 0, monthly });
    else runtime.logger.warn({ ...work.ids, quota: name }, "The answer reports a quota that the caller's plan lacks");
  }
  return { charge: comment ? Number(comment) : charge, quotas, records: records?.staged(runtime.clock.now()) ?? null };
}
