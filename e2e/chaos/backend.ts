import { once } from "node:events";
import { createServer } from "node:http";
import { createRandom } from "./random.ts";

const WRONG_SHAPES = ["{}", "[]", "true", '"yes"', '{"id":7}', '{"status":"paid"}', "<html>"];

import { unitsOf } from "./workload.ts";

/**
 * The upstream, and the witness: it writes down each run before it answers, and knows nothing of duplicates. Every run
 * has an answer of its own, so a replay shows which one it came from.
 */
export async function startWitness(operations, count) {
  const runs = new Map();
  const dropped = new Set();
  let asks = 0;
  let serial = 0;
  let cuts = true;

  function serve({ n }, headers, response) {
    const { backend, delayMs, kind } = operations[n];
    const send = (status, body) => response.writeHead(status, { "content-type": "application/json" }).end(body);
    if (backend === "refuse") return send(400, "{}");
    if (cuts && backend === "drop" && !dropped.has(n)) {
      dropped.add(n);
      count("Upstream connections cut before the work");
      return response.destroy();
    }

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

  /** For `recover`: what became of an operation, unless this ask is one of those that go wrong. */
  function tell([, n, operationId], response) {
    const run = runs.get(Number(n))?.find((run) => run.operationId === operationId);
    const truth = JSON.stringify(run ? { status: run.status, body: JSON.parse(run.text) } : "not_run");
    const random = createRandom(Number(n), asks++);
    const manner = cuts
      ? random.weighted({ promptly: 6, slowly: 2, "in the wrong shape": 1, "not at all": 1 })
      : "promptly";
    count(`Asks of recover that the backend answered ${manner}`);
    if (manner === "not at all") response.destroy();
    else if (manner === "in the wrong shape") response.end(WRONG_SHAPES[random.below(WRONG_SHAPES.length)]);
    // A slow answer is out of date by the time that it arrives.
    else setTimeout(() => response.end(truth), manner === "slowly" ? random.below(2000) : 0);
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    if (request.method === "OPTIONS") return response.end();
    if (request.method === "GET") return tell(request.url.split("/"), response);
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
