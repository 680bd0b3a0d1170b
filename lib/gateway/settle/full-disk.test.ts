import Sqlite from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { StoreError } from "../../store/protocol.ts";
import { startShop } from "../../testing/gate.ts";
import { sendJson } from "../../testing/http.ts";

/** More than the free pages of a young database hold. */
const LARGE = { text: "x".repeat(60_000) };

/** A page limit makes SQLite fail just as on a full disk. It belongs to a connection, so the writer's is caught. */
async function startOnSmallDisk() {
  const pragma = vi.spyOn(Sqlite.prototype, "pragma");
  const shop = await startShop((_, response) => sendJson(response, 201, LARGE), {
    routes: {
      "POST /orders": { price: 2 },
      "POST /reports": { price: 2, job: { type: "report", backoff: [] } },
      "POST /notes": { handler: ({ records }) => void records.put("notes", "1", LARGE) },
      "GET /notes": { handler: async ({ records }) => ({ body: await records.count("notes") }) },
    },
  });
  const [writer] = pragma.mock.contexts;
  pragma.mockRestore();
  // The limit cannot go below the present size.
  const fill = () => writer.pragma("max_page_count = 1");
  fill();
  return { ...shop, fill, makeRoom: () => writer.pragma("max_page_count = 1000000") };
}

const unavailable = { status: 503, json: { code: "unavailable" } };

test("on a full disk, new work gets a 503 and leaves nothing behind, and runs once there is room", async () => {
  const { gate, backend, call, row, makeRoom } = await startOnSmallDisk();
  const lines = ["POST /orders", "POST /reports", "POST /notes"];
  for (const line of lines.slice(0, 2)) expect(await call(line, { key: line, body: LARGE })).toMatchObject(unavailable);
  expect(await call("POST /notes")).toMatchObject(unavailable);
  expect(JSON.stringify(gate.logs)).toContain("disk is full");
  expect((await call("GET /notes")).json).toBe(0);
  expect(backend.runs).toEqual([]);
  expect(await row()).toMatchObject({ balance: 10, reserved: 0 });

  makeRoom();
  const answers = await Promise.all(lines.map((line) => call(line, { key: line, body: LARGE })));
  expect(answers.map(({ status }) => status)).toEqual([201, 202, 200]);
  expect((await gate.ops("GET /check")).json.ok).toBe(true);
});

test("an answer that does not fit is not sent as a success, and is stored and charged once there is room", async () => {
  const { gate, backend, call, row, makeRoom } = await startOnSmallDisk();
  const order = () => call("POST /orders", { key: "K" });
  expect(await order()).toMatchObject(unavailable);
  expect((await order()).json.code).toBe("request_in_progress");
  expect(await row()).toMatchObject({ balance: 10, reserved: 2 });

  makeRoom();
  await gate.idle();
  expect(await order()).toMatchObject({ status: 201, json: LARGE, headers: { "idempotent-replayed": "true" } });
  expect(backend.runs).toHaveLength(1);
  expect(await row()).toMatchObject({ balance: 8, reserved: 0 });
});

test("health fails once the log cannot be written, and passes again when it can", async () => {
  const { gate, call, makeRoom } = await startOnSmallDisk();
  const health = async () => {
    await gate.tick();
    return gate.call("GET /api/ops/health");
  };
  for (let i = 0; i < 20; i++) await call(`GET /${"x".repeat(1900)}`);
  expect(await health()).toMatchObject({ status: 503, json: { reason: expect.stringContaining("no writes") } });
  makeRoom();
  expect((await health()).status).toBe(200);
});

test("results that wait for room for longer than their leases are stored and charged, and nothing lapses", async () => {
  const { gate, backend, call, row, fill, makeRoom } = await startOnSmallDisk();
  makeRoom();
  const job = (await call("POST /reports")).json;
  fill();
  const order = () => call("POST /orders", { key: "K" });
  expect(await order()).toMatchObject(unavailable);
  await gate.tick();
  await vi.waitUntil(() => backend.runs.length === 2, 10_000);

  // A page limit lets a row be changed in place, which a full disk does not. So renewals are failed here.
  const { write } = gate.runtime.store;
  const renew = vi.spyOn(write, "renew").mockRejectedValue(new StoreError("database or disk is full"));
  gate.clock.advance("35s");
  await gate.tick();
  expect((await order()).json.code).toBe("request_in_progress");
  // As when the sweeper comes just after there is room again, and before the renewals.
  vi.spyOn(gate.runtime.directory, "recovering", "get").mockReturnValue(false);
  await gate.tick();

  renew.mockRestore();
  makeRoom();
  await gate.idle();
  expect((await call(`GET ${job.poll_url}`)).json).toMatchObject({ status: "completed", attempts: 1 });
  expect((await order()).status).toBe(201);
  expect(await row()).toMatchObject({ balance: 6, reserved: 0 });
});
