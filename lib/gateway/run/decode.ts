import { pipeline, type Readable } from "node:stream";
import { codingOf } from "../../base/http/codings.ts";
import type { Answer, HeaderMap } from "../../base/http/message.ts";
import { disownBytes } from "../../base/http/validators.ts";

// Some backends compress even when asked not to. That is undone, since a retry may accept only plain bytes, and usage
// is read from them. Whatever cannot be undone passes as it is, with its label: the work is done, and has answered.

/** The coding to undo. A range is a slice of the compressed bytes, and means nothing without them. */
export function codingToUndo({ status, headers }: Answer<unknown>) {
  const coding = status === 206 ? null : codingOf(headers);
  return coding === "unknown" ? null : coding;
}

export async function decodeWhole(answer: Answer<unknown>, body: Uint8Array, maxBytes: number): Promise<Uint8Array> {
  const plain = await codingToUndo(answer)
    ?.decode(body, { maxOutputLength: maxBytes })
    .catch(() => undefined);
  if (plain) describePlain(answer.headers);
  return plain ?? body;
}

/** Waits for the first bytes, since the headers can be sent only once it is known that they are in the coding. */
export async function decodeLive(answer: Answer<unknown>, body: Readable): Promise<Readable> {
  const coding = codingToUndo(answer);
  const first = coding && (await peek(body));
  if (!first || !(await coding.begins(first))) return body;
  describePlain(answer.headers);
  // A failure destroys both streams, and the reader hears of it from the decoder.
  return pipeline(body, coding.stream(), () => {});
}

/** Null if there are none. It leaves them to be read. */
function peek(body: Readable): Promise<Buffer | null> {
  return new Promise((resolve) => {
    if (body.destroyed) return resolve(null);
    const look = () => {
      body.off("readable", look).off("close", look);
      const first = body.readableLength > 0 ? body.read() : null;
      if (first) body.unshift(first);
      resolve(first);
    };
    body.on("readable", look).on("close", look);
  });
}

function describePlain(headers: HeaderMap): void {
  delete headers["content-encoding"];
  disownBytes(headers);
}
