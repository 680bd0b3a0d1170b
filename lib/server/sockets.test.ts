import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { head, openSocket } from "../../e2e/support/raw.ts";
import { fromNode } from "../base/http/node.ts";
import { shareSockets } from "./sockets.ts";

test("a full port closes the idle sockets of whoever has most, and turns nobody away", async () => {
  const server = createServer((request, response) => {
    fromNode(request, response).belongsTo(request.url);
    response.end("ok");
  });
  shareSockets(server, 20);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  async function call(owner, socket = openSocket(`http://127.0.0.1:${server.address().port}`)) {
    socket.write(head(`GET /${owner}`));
    await socket.expect(/ok$/);
    return socket.resume();
  }

  const oldest = await call("neighbour");
  const flood = [];
  for (let i = 0; i < 50; i++) flood.push(await call("flooder"));
  await vi.waitFor(() => expect(flood.filter(({ destroyed }) => !destroyed)).toHaveLength(19));
  await call("neighbour", oldest);
});

test("a burst of connections is accepted before any is read, and the newest do not wait for the rest", async () => {
  let accepted = 0;
  const read = [];
  const server = createServer((request, response) => {
    read.push({ number: Number(request.url.slice(1)), accepted });
    response.end();
  });
  shareSockets(server);
  // However slow the machine, none is read for having waited too long.
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  await once(server.on("connection", () => accepted++).listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  for (let i = 0; i < 100; i++) openSocket(`http://127.0.0.1:${server.address().port}`).write(head(`GET /${i}`));
  await vi.waitUntil(() => read.length === 100, 10_000);
  expect(read[0].accepted).toBe(100);
  expect(read[0].number).toBeGreaterThan(50);
});
