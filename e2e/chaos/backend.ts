import { once } from "node:events";
import { createServer } from "node:http";
import { unitsOf } from "./workload.ts";

/**
 * The upstream, and the witness: it writes down each run before it answers, and knows nothing of duplicates. Every run
 * has an answer of its own, so a replay shows which one it came from.
 */
export async function startWitness(operations, count) {
  const runs = new Map();
  let serial = 0;
  let cuts = true;

  function serve({ n }, headers, response) {
    const { backend, delayMs, kind } = operations[n];
    const send = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(body);
    if (backend === "refuse") return send(400, "{}");

    const earlier = runs.get(n) ?? [];
    const run = {
      operationId: headers["idempotency-key"],
      customerId: headers["oncegate-customer"],
      status: backend === "fail" ? 500 : 201,
      text: JSON.stringify({ n, run: ++serial, units: kind.metered && unitsOf(n) }),
    };
    runs.set(n, [...earlier, run]);
    run.cut = cuts && backend === "cut" && earlier.length === 0;
    function answer() {
      run.answeredAt = performance.now();
      if (!kind.streamed) return send(run.status, run.text);
      response.writeHead(run.status, { "content-type": "application/x-ndjson" });
      response.write(run.text, () => (run.cut ? response.destroy() : response.end()));
    }
    if (run.cut) count(kind.streamed ? "Streams cut" : "Upstream connections cut");
    if (run.cut && !kind.streamed) response.destroy();
    // An SDK's backend is slow enough for its client to have hung up.
    else if (backend === "slow") setTimeout(answer, kind.sdk ? delayMs + 100 : delayMs);
    else answer();
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (request.method === "OPTIONS") return response.end();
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
