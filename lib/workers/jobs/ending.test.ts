import { describe, expect, test } from "vitest";
import { MIB } from "../../base/util/units.ts";
import { DATABASES } from "../../testing/gate.ts";
import { sendJson, startBackend } from "../../testing/http.ts";
import { startJobs, until } from "./testing/fixtures.ts";

describe.each(DATABASES)("how an attempt ends on %s", (database) => {
  async function startUpstreamJobs(respond, options) {
    const backend = await startBackend(respond);
    return { backend, ...(await startJobs(database, { api: { upstream: backend.url }, ...options })) };
  }

  test("an upstream gets the original bytes and one idempotency key each time, but no credential", async () => {
    const { backend, customer, submit, work } = await startUpstreamJobs(({ number }, response) => {
      if (number === 1) return response.destroy();
      response.writeHead(200, { "content-type": "application/json" }).end('{"id": 9007199254740993}');
    });
    const body = '{ "id": 9007199254740993 }';
    const headers = { "content-type": "application/json", cookie: "a=1", "accept-language": "lt" };
    const id = await submit({ key: "k", body, headers });
    await work();
    await work("30s");

    const [first, second] = backend.runs;
    expect(second).toEqual(first);
    expect(`${first.body}`).toBe(body);
    expect(first.headers).toMatchObject({ "oncegate-customer": customer.id, "accept-language": "lt" });
    expect(first.headers["idempotency-key"]).toMatch(/^op_/);
    expect([first.headers.authorization, first.headers.cookie]).toEqual([undefined, undefined]);
    expect((await customer.call(`GET /v1/jobs/${id}`)).text).toContain('"result":{"id": 9007199254740993}');
    expect((await customer.row()).balance).toBe(65);
  });

  test("an upstream's 4xx is final, but for 408, 425 and 429, and the body of its 5xx is kept back", async () => {
    const { customer, submit, poll, work } = await startUpstreamJobs(
      ({ body }, response) => sendJson(response, JSON.parse(body).status, { reason: "why" }),
      { route: { price: 1 } },
    );
    const statuses = [400, 404, 422, 408, 425, 429, 500, 503];
    const ids = await Promise.all(statuses.map((status) => submit({ body: { status } })));
    await work();

    const jobs = await Promise.all(ids.map(poll));
    expect(jobs.map(({ status }) => status)).toEqual([...Array(3).fill("failed"), ...Array(5).fill("queued")]);
    expect(jobs[1].error).toMatchObject({ type: "not_found", detail: { status: 404, body: { reason: "why" } } });
    expect(jobs[6].error).toEqual({ type: "upstream_failed", message: expect.any(String), detail: { status: 500 } });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 5 });
  });

  test("an upstream that is down is tried again", async () => {
    const { gate, backend, submit, poll, work } = await startUpstreamJobs();
    const { probe } = gate.runtime.config.apis[0].backend.targets[0];
    const id = await submit();
    await backend.stop();
    await work();
    expect((await poll(id)).error.type).toBe("upstream_unavailable");
    await until(() => probe.failure !== null);
    await backend.start();
    await work("1s");
    await until(() => probe.failure === null);
    await work("29s");
    expect(await poll(id)).toMatchObject({ status: "completed", attempts: 2 });
  });

  test("an upstream that is silent is given up on at the timeout", async () => {
    const { submit, poll, work } = await startUpstreamJobs(() => {}, { job: { timeout: "50ms" } });
    const id = await submit();
    await work();
    expect(await poll(id)).toMatchObject({ status: "queued", attempts: 1, error: { type: "timeout" } });
  });

  test("any answer makes a valid result, and leaves no load behind", async () => {
    const deep = "[".repeat(10_000) + "]".repeat(10_000);
    const answers = [
      ["application/json", '\ufeff {"a":"\\u0000"}\r\n', { a: "\0" }],
      ["application/json", "{broken", "{broken"],
      ["application/json", deep, deep],
      ["text/csv", "a,\0b", "a,\0b"],
      ["text/event-stream", "data: 1\n\n", "data: 1\n\n"],
      ["image/png", Buffer.from([0xff, 0]), { content_type: "image/png", base64: "/wA=" }],
      ["text/plain", "", null],
    ];
    const { gate, submit, poll, work, ops } = await startUpstreamJobs(
      ({ body }, response) => {
        const [type, bytes] = answers[JSON.parse(body).i];
        response.writeHead(200, { "content-type": type }).end(bytes);
      },
      { route: { price: 1 } },
    );
    const ids = await Promise.all(answers.map((_, i) => submit({ body: { i } })));
    await work();
    const jobs = await Promise.all(ids.map(poll));
    expect(jobs).toMatchObject(answers.map(([, , result]) => ({ status: "completed", result })));
    expect((await ops("GET /jobs")).json.data).toHaveLength(answers.length);
    expect(gate.runtime.shares.node.held.answer_memory).toBe(0);
  });

  test("a result that is too large to keep fails the job, uncharged", async () => {
    const handler = () => ({ body: "x".repeat(10 * MIB) });
    const { customer, submit, poll, work } = await startJobs(database, { route: { handler } });
    const id = await submit();
    await work();
    expect(await poll(id)).toMatchObject({ status: "failed", attempts: 1, error: { type: "result_not_stored" } });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 0 });
  });

  test.each([
    ["returns a 500", () => ({ status: 500, body: "db1 is down" }), /status 500/],
    ["fails with internal_error", ({ fail }) => fail(500, "internal_error", "db1 is down"), /db1/],
  ])("a handler that %s tells the log, and not the customer", async (_, handler, cause) => {
    const { gate, submit, poll, work } = await startJobs(database, { route: { handler } });
    const id = await submit();
    await work();
    expect((await poll(id)).error).toEqual({ type: "internal_error", message: expect.not.stringMatching(/db1|500/) });
    expect(gate.logs.find((line) => line.job_id === id).cause).toMatch(cause);
  });
});
