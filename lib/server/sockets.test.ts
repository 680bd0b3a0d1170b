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
