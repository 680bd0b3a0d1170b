import { isLarge, type LargeBody, PART_BYTES, type StoredBody } from "../../db/large-body.ts";
import { piecesOf } from "../base/util/bytes.ts";
import { newId } from "../base/util/ids.ts";
import { KIB } from "../base/util/units.ts";
import type { Storing } from "../domain/bodies/commands.ts";
import { isCompletion } from "../domain/jobs/endings.ts";
import type { StoredAnswer } from "../domain/operations/transitions.ts";
import { BATCH_BYTES } from "./queue.ts";
import type { Writes } from "./remote.ts";

/** An answer is read with its row, whenever its idempotency key is looked up. A request is not. */
export const MAX_ROW_BYTES = { answer: 32 * KIB, request: 64 * KIB };

const isOver = (limit: number, body: StoredBody | null | undefined): body is Uint8Array =>
  body !== null && body !== undefined && body.length > limit && !isLarge(body);

type ArgsOf<Name extends keyof Storing> = Parameters<Storing[Name]>[1];

/** The same commands, except that those which store a body write a large one apart, before they run. */
export function writingLargeBodies(write: Writes): Writes {
  async function storeApart<Name extends keyof Storing>(
    command: Name,
    { customerId, now }: ArgsOf<Name>,
    bytes: Uint8Array,
    naming: (body: LargeBody) => ArgsOf<Name>,
  ): Promise<Awaited<ReturnType<Storing[Name]>>> {
    const body = { id: newId("body", now), length: bytes.length };
    const parts = [...piecesOf(bytes, PART_BYTES).entries()];
    const put = ([number, part]: [number, Uint8Array]) =>
      write.putBodyPart({ customerId, body, number, bytes: part, now });
    while (parts.length > 0) await Promise.all(parts.splice(0, BATCH_BYTES / PART_BYTES).map(put));
    if (bytes.length > PART_BYTES) await write.confirmBody({ customerId, body, now });
    const result = await write.withLargeBody({ customerId, command, args: naming(body), body, now });
    return result as Awaited<ReturnType<Storing[Name]>>;
  }

  const withAnswer = <Args extends { answer: StoredAnswer | null }>(args: Args, body: LargeBody): Args => ({
    ...args,
    answer: { ...args.answer, body },
  });

  /** It asks first, so that a replay, or a customer without credit, writes nothing. */
  async function claimLarge(args: ArgsOf<"claim">, bytes: Uint8Array) {
    const answer = await write.claim({ ...args, requestBody: null, dryRun: true });
    if (answer.kind !== "granted" || args.dryRun) return answer;
    return storeApart("claim", args, bytes, (requestBody) => ({ ...args, requestBody }));
  }

  return {
    ...write,
    claim: (args) =>
      isOver(MAX_ROW_BYTES.request, args.requestBody) ? claimLarge(args, args.requestBody) : write.claim(args),
    settle: (args) =>
      isOver(MAX_ROW_BYTES.answer, args.answer?.body)
        ? storeApart("settle", args, args.answer.body, (body) => withAnswer(args, body))
        : write.settle(args),
    stopWaiting: (args) =>
      isOver(MAX_ROW_BYTES.answer, args.answer?.body)
        ? storeApart("stopWaiting", args, args.answer.body, (body) => withAnswer(args, body))
        : write.stopWaiting(args),
    settleAsk(args) {
      const { said } = args;
      if (said.finding !== "answer" || !isOver(MAX_ROW_BYTES.answer, said.ending.answer?.body))
        return write.settleAsk(args);
      const naming = (body: LargeBody) => ({ ...args, said: { ...said, ending: withAnswer(said.ending, body) } });
      return storeApart("settleAsk", args, said.ending.answer.body, naming);
    },
    settleJob(args) {
      const { ending } = args;
      if (!isCompletion(ending) || !isOver(MAX_ROW_BYTES.answer, ending.result)) return write.settleJob(args);
      return storeApart("settleJob", args, ending.result, (result) => ({ ...args, ending: { ...ending, result } }));
    },
  };
}
