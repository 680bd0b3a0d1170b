import Sqlite from "better-sqlite3";
import { expect, test, vi } from "vitest";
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
  writer.pragma("max_page_count = 1");
  return { ...shop, makeRoom: () => writer.pragma("max_page_count = 1000000") };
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
