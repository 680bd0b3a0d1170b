import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../testing/gate.ts";
import { startBackend } from "../testing/http.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("a repeated call runs once, is charged once, and replays", async () => {
    const backend = await startBackend();
    const gate = await startGate({ upstream: backend.url, routes: { "POST /orders": { price: 2 } } }, { database });
    const { call, row } = await gate.customer({ balance: 2 });

    const first = await call("POST /orders", { key: "k", body: { a: 1, b: 2 } });
    const again = await call("POST /orders", { key: "k", body: { b: 2, a: 1 } });
    const other = await call("POST /orders", { key: "k", body: { b: 3, a: 1 } });

    expect(first).toMatchObject({ status: 201, json: { run: 1 }, headers: { "x-credits-charged": "2" } });
    expect(again).toMatchObject({ status: 201, json: { run: 1 } });
    expect(again.headers).toMatchObject({
      "x-credits-charged": "0",
      "idempotent-replayed": "true",
      "original-request": first.headers["x-request-id"],
    });
    expect(other).toMatchObject({ status: 422, json: { code: "idempotency_key_reused" } });
    expect(backend.runs).toHaveLength(1);
    expect(await row()).toMatchObject({ balance: 0, reserved: 0 });
  });

  test("a job runs its handler and commits its records", async () => {
    const handler = async ({ records, body }) => {
      records.put("notes", "a", body);
      return { body: { ok: true } };
    };
    const list = async ({ records }) => ({ body: await records.list("notes", { where: { a: 1 } }) });
    const routes = {
      "POST /r": { price: 1, retrySafe: true, job: { type: "r" }, handler },
      "GET /r": { handler: list },
    };
    const gate = await startGate({ routes }, { database });
    const { call, row } = await gate.customer({ balance: 2 });
    const accepted = await call("POST /r", { body: { a: 1 } });
    await gate.tick();
    await gate.idle();
    expect((await call(`GET ${accepted.json.poll_url}`)).json).toMatchObject({
      status: "completed",
      result: { ok: true },
    });
    expect((await call("GET /r")).json.data).toEqual([{ a: 1 }]);
    expect(await row()).toMatchObject({ balance: 1, reserved: 0 });
    gate.clock.advance("400d");
    await gate.tick();
    expect(gate.logs).toEqual([]);
  });
});
