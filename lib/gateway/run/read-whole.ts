import { parseInPieces } from "../../base/body/json-pieces.ts";
import { asBuffer, piecesOf } from "../../base/util/bytes.ts";
import type { Tally } from "../../domain/pricing/tally.ts";
import { MEDIUM_BYTES } from "../../runtime/body-thread.ts";
import { SMALL_BYTES } from "../../runtime/shares/resources.ts";
import type { Work } from "../work.ts";

/** Finds what a large answer reports, in short steps. Gives the bytes for the caller. */
export async function readInTurns({ runtime, request: { ticket } }: Work, tally: Tally, bytes: Uint8Array) {
  const isLongValue = tally.format === "value" && bytes.length > MEDIUM_BYTES;
  const cuts = isLongValue && (await runtime.bodyThread.performSurely(ticket, "cutJson", { bytes }));
  await ticket.turn();
  if (cuts) {
    tally.readValue(await parseInPieces(asBuffer(bytes), cuts, () => ticket.goOn()));
    return bytes;
  }
  if (tally.format === "value") return tally.passWhole(bytes);

  const passed: Uint8Array[] = [];
  for (const piece of piecesOf(bytes, SMALL_BYTES)) {
    passed.push(tally.pass(piece));
    await ticket.goOn();
  }
  return Buffer.concat([...passed, tally.end()]);
}
