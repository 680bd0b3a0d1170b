import { once } from "node:events";
import { createServer } from "node:http";

/**
 * The upstream, and the witness: it writes down each run before it answers, and knows nothing of duplicates. Every run
 * has an answer of its own, so a replay shows which one it came from.
 */
export async function startWitness(operations, count) {
  const runs = new Map();
  let serial = 0;
  let cuts = true;

  function serve({ n }, headers, response) {
    const { backend, delayMs } = operations[n];
    const send = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(body);
    if (backend === "refuse") return send(400, "{}");

    const earlier = runs.get(n) ?? [];
    const run = {
      operationId: headers["idempotency-key"],
      customerId: headers["oncegate-customer"],
      status: backend === "fail" ? 500 : 201,
      text: JSON.stringify({ n, run: ++serial }),
    };
    runs.set(n, [...earlier, run]);
    if (cuts && backend === "cut" && earlier.length === 0) {
      count("Upstream connections cut");
      response.destroy();
    } else if (backend === "slow") setTimeout(send, delayMs, run.status, run.text);
    else send(run.status, run.text);
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    let body = "";
    request.on("data", (chunk) => {
      body += chunk;
    });
    request.on("end", () => serve(JSON.parse(body), request.headers, response));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    runsOf: ({ n }) => runs.get(n) ?? [],
    calm() {
      cuts = false;
    },
    close: () => server.close().closeAllConnections(),
  };
}
