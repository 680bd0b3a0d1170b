import { connect } from "node:net";
import { onTestFinished } from "vitest";

/** A socket to a server, for requests that `fetch` would tidy or refuse. `expect` waits for a pattern in the answer. */
export function openSocket(url) {
  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  let received = "";
  const read = (pattern) =>
    new Promise((resolve, reject) => {
      const look = (chunk = "") => {
        received += chunk.toString("latin1");
        if (!pattern.test(received)) return;
        socket.off("data", look).pause();
        resolve(received);
        received = "";
      };
      socket.on("data", look).once("close", () => reject(new Error(`The socket closed after: ${received}`)));
      socket.resume();
    });
  return Object.assign(socket, { expect: read });
}

export const head = (line, headers = {}) =>
  `${line} HTTP/1.1\r\n${Object.entries({ host: "gate.test", ...headers })
    .map(([name, value]) => `${name}: ${value}\r\n`)
    .join("")}\r\n`;

/** Sends one request as written, and gives the answer as text once it has its head. */
export function rawCall(url, line, headers, body = "") {
  const socket = openSocket(url);
  socket.write(head(line, headers) + body, "latin1");
  return socket.expect(/HTTP\/1\.1 [2-5].*\r\n\r\n/s);
}
