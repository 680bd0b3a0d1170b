import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

function shop(runs) {
  const handler = ({ operationId }) => ({ status: 201, body: { run: runs.push(operationId) } });
  return {
    builtins: { account: "/account" },
    routes: {
      "POST /orders": { price: 2, handler },
      "POST /notes": { handler },
      "GET /status": { public: true, handler },
      "POST /reports": { price: 1, job: { type: "report", backoff: [] }, handler },
      "POST /exports": { job: { type: "export", backoff: [] }, handler },
    },
  };
}

describe.each(DATABASES)("on %s", (database) => {
  async function start() {
    const runs = [];
    const gate = await startGate(shop(runs), { database });
    const pause = async (body) => (await gate.ops("POST /pauses", { body: { api: "shop", ...body } })).json;
    return { ...gate, runs, pause, acme: await gate.customer({ balance: 30 }) };
  }

  test("a pause refuses new work on every node, uses no key and no credit, and serves replays", async () => {
    const { acme, runs, pause, ops, call, shared, customer } = await start();
    await acme.call("POST /orders", { key: "old" });
    const { id } = await pause({ message: "Back at noon." });
    const other = await startGate(shop(runs), shared);

    const refused = await acme.call("POST /orders", { key: "new" });
    expect(refused).toMatchObject({ status: 503, headers: { "retry-after": "5", "oncegate-error": "unavailable" } });
    expect(refused.text).toContain("Back at noon.");
    const others = [
      await acme.call("POST /notes"),
      await acme.call("POST /reports"),
      await (await customer({ balance: 0 })).call("POST /orders", { key: "poor" }),
      await call("GET /status"),
      await other.call("GET /status"),
    ];
    expect(others.map(({ status }) => status)).toEqual([503, 503, 503, 503, 503]);
    expect(await acme.call("POST /orders", { key: "old" })).toMatchObject({ status: 201, json: { run: 1 } });
    expect((await acme.call("POST /orders", { key: "old", body: { other: 1 } })).status).toBe(422);
    expect((await acme.call("GET /account")).status).toBe(200);
    expect(runs).toHaveLength(1);
    expect(await acme.row()).toMatchObject({ balance: 28, reserved: 0 });
    const { explanation } = (await ops(`GET /requests/${refused.headers["x-request-id"]}`)).json;
    expect(explanation).toMatch(/^Paused\..*Back at noon\. Nothing ran and nothing was charged\./);

    expect((await ops(`DELETE /pauses/${id}`)).status).toBe(200);
    expect((await acme.call("POST /orders", { key: "new", body: { changed: true } })).status).toBe(201);
    expect((await ops(`DELETE /pauses/${id}`)).status).toBe(404);
    expect((await ops(`GET /audit?target=${id}`)).json.data).toHaveLength(2);
  });

  test("a paused route's jobs wait and say why, other jobs pass them, and they run in order once it is lifted", async () => {
    const { acme, runs, pause, ops, tick, idle, clock } = await start();
    const jobs = [];
    for (const route of [...Array(20).fill("reports"), "exports"]) {
      jobs.push((await ops(`GET /jobs/${(await acme.call(`POST /${route}`)).json.job_id}`)).json);
      clock.advance(1);
    }
    const { id } = await pause({ route: "POST /reports" });
    const work = async () => {
      for (const _ of [1, 2, 3]) await tick().then(idle);
    };
    await work();
    expect(runs).toEqual([jobs[20].operation_id]);
    const waiting = {
      status: "queued",
      attempts: 0,
      waiting_for: "paused",
      explanation: expect.stringContaining("paused"),
    };
    expect((await ops(`GET /jobs/${jobs[0].id}`)).json).toMatchObject(waiting);
    expect((await acme.call(`POST /v1/jobs/${jobs[19].id}/cancel`)).json.status).toBe("cancelled");

    await ops(`DELETE /pauses/${id}`);
    await work();
    expect(runs.slice(1)).toEqual(jobs.slice(0, 19).map(({ operation_id }) => operation_id));
    expect(await acme.row()).toMatchObject({ balance: 11, reserved: 0 });
  });

  test("a route's pause leaves the other routes alone, and each of two pauses holds until it is lifted", async () => {
    const { acme, pause, ops } = await start();
    const first = await pause({ route: " post  /orders" });
    const second = await pause({ route: "POST /orders" });
    expect((await ops("GET /pauses")).json.data).toMatchObject([{ id: second.id }, { route: "POST /orders" }]);
    expect((await acme.call("POST /notes")).status).toBe(201);
    await ops(`DELETE /pauses/${second.id}`);
    expect((await acme.call("POST /orders")).status).toBe(503);
    await ops(`DELETE /pauses/${first.id}`);
    expect((await acme.call("POST /orders")).status).toBe(201);

    expect(JSON.stringify(await pause({ route: "POST /order" }))).toContain("Choose from: POST /orders");
    expect(JSON.stringify(await pause({ api: "shoe" }))).toContain("Choose from: shop");
  });
});
