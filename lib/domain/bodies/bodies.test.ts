import { randomBytes } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { connect } from "../../../db/connection.ts";
import { bodyToColumn, PART_BYTES } from "../../../db/large-body.ts";
import { KIB, MIB } from "../../base/util/units.ts";
import { WORKER_SCRIPT } from "../../store/testing/worker-script.ts";
import { MAX_ROW_BYTES } from "../../store/write-large.ts";
import { startGate } from "../../testing/gate.ts";
import { latch, startBackend, times } from "../../testing/http.ts";

const TEXT = `é"${randomBytes(1.25 * MIB).toString("hex")}`;
const routes = {
  "POST /echo": { price: 1, handler: ({ body }) => ({ body: Buffer.from(body.base64, "base64") }) },
  "POST /reports": { price: 1, job: { type: "report", backoff: [] }, handler: ({ body }) => ({ body }) },
};

describe.each([
  ["sqlite on threads", { workerScript: WORKER_SCRIPT }],
  ["postgres", { database: "postgres" }],
])("on %s", (_, options) => {
  async function open(api = {}) {
    const shop = { name: "shop", mount: "/", routes, builtins: { jobs: "/jobs", webhooks: "/webhooks" }, ...api };
    const gate = await startGate({ apis: [shop], webhooks: { allowHosts: ["127.0.0.1"] } }, options);
    const customer = await gate.customer({ balance: 20 });
    async function number(query) {
      const connection = await connect(gate.runtime.location, "read");
      await connection.begin();
      const [[found]] = await connection.execute(query, []);
      await connection.close();
      return found ?? 0;
    }
    async function echo(key, bytes) {
      const headers = { ...customer.headers, "idempotency-key": key, "content-type": "application/json" };
      const body = JSON.stringify({ base64: bytes.toString("base64") });
      const response = await gate.fetch(new Request("http://gate.test/echo", { method: "POST", headers, body }));
      return {
        replayed: response.headers.has("idempotent-replayed"),
        bytes: Buffer.from(await response.arrayBuffer()),
      };
    }
    async function work() {
      for (let pass = 0; pass < 3; pass++) {
        await gate.tick();
        await gate.idle();
      }
    }
    const inParts = () => number("select sum(length(bytes)) from body_parts");
    return { gate, ...customer, number, echo, work, inParts };
  }

  test("an answer of any size replays exactly, a large one is no part of its row, and it goes with its key", async () => {
    const { gate, echo, number, work, inParts } = await open();
    const small = [randomBytes(MAX_ROW_BYTES.answer), bodyToColumn({ id: "body_A", length: 5 })];
    const large = [MAX_ROW_BYTES.answer + 1, PART_BYTES, 2 * PART_BYTES + 1].map((size) => randomBytes(size));
    for (const replayed of [false, true]) {
      for (const [i, sent] of [...small, ...large].entries()) {
        const answer = await echo(`${i}`, sent);
        expect([answer.replayed, answer.bytes.equals(sent)]).toEqual([replayed, true]);
      }
      gate.clock.advance("11h");
      await work();
    }
    expect(await number("select max(length(answer_body)) from operations")).toBe(MAX_ROW_BYTES.answer);
    expect(await inParts()).toBe(Buffer.concat(large).length);

    const [newest] = (await gate.ops("GET /idempotency-keys?key=4")).json.data;
    expect((await gate.ops(`GET /idempotency-keys/${newest.id}`)).json.stored_answer.body.bytes).toBe(large[2].length);
    await gate.ops(`DELETE /idempotency-keys/${newest.id}`);
    await work();
    expect(await inParts()).toBe(large[0].length + large[1].length);
    gate.clock.advance("3h");
    await work();
    expect([await inParts(), await number("select count(*) from bodies")]).toEqual([0, 0]);
  });

  test("a large job runs, and its result is read once for all its deliveries", async () => {
    const { gate, call, number, work, inParts } = await open({
      contract: { extends: "standard", replay: { job: "current" } },
    });
    const allSent = latch();
    const receiver = await startBackend(async ({ number }, response) => {
      if (number === 4) allSent.open();
      await allSent;
      response.end();
    });
    await times(4, (i) =>
      call("POST /webhooks", { key: `hook ${i}`, body: { url: receiver.url, events: ["job.completed"] } }),
    );
    const submit = () => call("POST /reports", { key: "k", body: { text: TEXT } });
    const { job_id: id } = (await submit()).json;
    const reads = vi.spyOn(gate.runtime.store.scan, "getBodyPart");
    await work();
    // The request's parts, and the result's.
    expect(reads).toHaveBeenCalledTimes(2 * Math.ceil(Buffer.byteLength(JSON.stringify({ text: TEXT })) / PART_BYTES));
    expect(receiver.runs.map(({ body }) => JSON.parse(body).data.result.text === TEXT)).toEqual(Array(4).fill(true));

    const polls = await times(4, () => call(`GET /jobs/${id}`));
    for (const { json } of [...polls, await submit(), await gate.ops(`GET /jobs/${id}`)])
      expect([json.status, json.error, json.result.text === TEXT]).toEqual(["completed", null, true]);
    const rows = "select max(length(request_body)) + (select max(length(body)) from webhook_events) from operations";
    expect(await number(`${rows} where job_id is not null`)).toBeLessThan(KIB);
    // The replay wrote nothing.
    expect(await inParts()).toBe(2 * Buffer.byteLength(JSON.stringify({ text: TEXT })));

    gate.clock.advance("400d");
    await work();
    gate.clock.advance("1d");
    await work();
    expect(await inParts()).toBe(0);
  });

  test("a refused job stores nothing, and parts that a crash left are swept, after which nothing can name them", async () => {
    const { gate, id: customerId, work, inParts } = await open();
    const { call } = await gate.customer({ balance: 0 });
    expect((await call("POST /reports", { body: { text: TEXT } })).status).toBe(402);
    expect(await inParts()).toBe(0);

    const { write, scan } = gate.runtime.store;
    const args = { customerId, body: { id: "body_A", length: 3 }, now: gate.clock.now() };
    await write.putBodyPart({ ...args, number: 0, bytes: Buffer.from("abc") });
    await work();
    expect(await scan.getBodyPart({ customerId, id: "body_A", number: 0 })).toHaveLength(3);
    expect(await scan.getBodyPart({ customerId: "cus_other", id: "body_A", number: 0 })).toBeUndefined();
    gate.clock.advance("10m");
    await work();
    expect(await inParts()).toBe(0);
    await expect(write.withLargeBody({ ...args, command: "settle", args: { customerId } })).rejects.toThrow(
      /swept away/,
    );
  });

  test("a body whose first parts were swept while the others were on their way is never named", async () => {
    const { gate, id: customerId, work } = await open();
    const { write } = gate.runtime.store;
    const args = { customerId, body: { id: "body_A", length: PART_BYTES + 1 }, now: gate.clock.now() };
    const put = (number) => write.putBodyPart({ ...args, number, bytes: Buffer.alloc(number ? 1 : PART_BYTES) });
    await put(0);
    gate.clock.advance("10m");
    await work();
    await put(1);
    await expect(write.confirmBody(args)).rejects.toThrow(/swept away/);
    await put(0);
    await expect(write.confirmBody(args)).resolves.toBeUndefined();
  });
});
