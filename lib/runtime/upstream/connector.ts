import type { Socket } from "node:net";
import { buildConnector } from "undici";
import { PATIENT_CONNECT } from "../../base/http/connect.ts";
import { KIB } from "../../base/util/units.ts";
import { isIrregular, mendHead } from "./answer-head.ts";

export const MAX_HEAD_BYTES = 64 * KIB;
const CONNECT_TIMEOUT_MS = 10_000;
/** Nearly every head ends within this, which spares turning the body behind it into text. */
const USUAL_HEAD_BYTES = KIB;

/** Opens sockets to one backend, on which undici gets every answer that the backend really gave. */
export function createConnector(hostname: string): buildConnector.connector {
  const connect = buildConnector({
    timeout: CONNECT_TIMEOUT_MS,
    allowH2: false,
    ...PATIENT_CONNECT,
  });
  // Left to itself undici names the same host to TLS, and knows that an IP address must not be named.
  return (options, callback) =>
    connect(options.servername === hostname ? { ...options, servername: undefined } : options, (...result) => {
      if (result[1]) watchExchanges(result[1]);
      callback(...result);
    });
}

type WriteCallback = (error?: NodeJS.ErrnoException | null) => void;

/** A request is one write and is never pipelined, so the next bytes to arrive after a write are an answer's head. */
function watchExchanges(socket: Socket): void {
  const { _write: write, _writev: writeMany, push } = socket;
  let awaitingHead = false;
  let held: Buffer | null = null;

  function onWrite(done: WriteCallback): WriteCallback {
    awaitingHead = true;
    // A backend may refuse an upload, and close without reading it. Node would destroy the socket for the failed write,
    // with the refusal unread. Reading on finds the refusal, or else finds that the connection has gone.
    return (error) => done(error?.code === "EPIPE" || error?.code === "ECONNRESET" ? null : error);
  }
  socket._write = (chunk, encoding, done) => write.call(socket, chunk, encoding, onWrite(done));
  socket._writev = (chunks, done) => writeMany?.call(socket, chunks, onWrite(done));

  socket.push = (chunk: Buffer | null) => {
    if (!awaitingHead || chunk === null) return push.call(socket, chunk);
    let bytes = held ? Buffer.concat([held, chunk]) : chunk;
    let head = headOf(bytes);
    // Interim answers mean nothing to us, and undici takes a `100 Continue` that it did not ask for as an error.
    while (head && /^HTTP\/1\.\d 1(?!01)\d\d/.test(head)) {
      bytes = bytes.subarray(head.length);
      head = headOf(bytes);
    }
    held = head === undefined && bytes.length < MAX_HEAD_BYTES ? bytes : null;
    if (held) return true;

    awaitingHead = false;
    // The next request must not queue behind the rest of an upload that the backend has refused to read.
    const refusedEarly = socket.writableLength > 0 && head?.["HTTP/1.1 ".length] !== "2";
    if (!head || !(refusedEarly || isIrregular(head))) return push.call(socket, bytes);
    return push.call(socket, Buffer.concat([Buffer.from(mendHead(head), "latin1"), bytes.subarray(head.length)]));
  };
}

/** Up to and with the first empty line, if that has arrived. */
function headOf(bytes: Buffer, within = USUAL_HEAD_BYTES): string | undefined {
  const text = bytes.toString("latin1", 0, within);
  const blank = /\n\r?\n/.exec(text);
  if (blank) return text.slice(0, blank.index + blank[0].length);
  return within < Math.min(bytes.length, MAX_HEAD_BYTES) ? headOf(bytes, MAX_HEAD_BYTES) : undefined;
}
