import { createHash, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { acrelens } from "../../examples/acrelens/api.ts";
import { sendJson } from "../../lib/testing/http.ts";
import { startLossyProxy } from "../support/lossy-proxy.ts";
import { host, inFrontOfBackend, REQUEST_ID, times } from "./support.ts";

const KEY = "7f8a9e2b-4c3d-4e5f-6a7b-8c9d0e1f2a3b";
const CABIN = { address: "123 Cabin Rd", state: "NM", mode: "off_grid" };
const RANCH = { address: "9 Ranch Way", state: "TX", mode: "farming" };

async function start() {
  const api = await host(acrelens);
  async function reports() {
    await api.runJobs();
    return (await api.call("GET /v1/reports")).json.data;
  }
  return { ...api, reports, analyze: (body = CABIN, key = KEY) => api.post("/v1/analyze", body, key) };
}

describe.each([
  ["/v1/analyze", CABIN, RANCH, 1],
  ["/v1/batch", { items: [CABIN, RANCH] }, { items: [RANCH, CABIN] }, 2],
])("POST %s", (path, body, otherBody, count) => {
  test("a new key starts a job, which costs a credit for each report once it is done", async () => {
    const api = await start();
    const accepted = await api.post(path, body, KEY);
    expect(accepted.status).toBe(202);
    expect(await api.balance()).toBe(100);
    expect(await api.reports()).toHaveLength(count);
    expect((await api.poll(accepted)).status).toBe("completed");
    expect(await api.balance()).toBe(100 - count);
  });

  test("the same key and body get the original 202 even after the job is done, with no report or charge", async () => {
    const api = await start();
    const first = await api.post(path, body, KEY);
    await api.runJobs();
    expect(await api.post(path, body, KEY)).toMatchObject({ status: 202, text: first.text });
    expect(await api.reports()).toHaveLength(count);
    expect(await api.balance()).toBe(100 - count);
  });

  test("the same key with another body is a conflict, and a fresh key goes through", async () => {
    const api = await start();
    await api.post(path, body, KEY);
    const conflict = await api.post(path, otherBody, KEY);
    expect(conflict.status).toBe(409);
    expect(conflict.json).toEqual({
      error: {
        code: "idempotency_conflict",
        message: expect.any(String),
        request_id: conflict.headers["x-request-id"],
        retriable: false,
        docs_url: "http://gate.test/reference/acrelens#idempotency_conflict",
      },
    });
    expect(conflict.json.error.request_id).toMatch(REQUEST_ID);
    expect((await api.post(path, otherBody)).status).toBe(202);
  });
});

test("an error's docs_url opens, with no credential, at that error", async () => {
  const api = await start();
  await api.analyze();
  const link = new URL((await api.analyze(RANCH)).json.error.docs_url);
  const page = await api.gate.call(`GET ${link.pathname}`);
  expect([page.status, page.text]).toEqual([200, expect.stringContaining(`id="${link.hash.slice(1)}"`)]);
});

describe("scope", () => {
  test("a key is looked up by the SHA-256 of <key>:<customer ID>", async () => {
    const api = await start();
    await api.analyze();
    const { data } = (await api.gate.ops(`GET /idempotency-keys?key=${KEY}`)).json;
    expect(data).toMatchObject([{ scope_hash: createHash("sha256").update(`${KEY}:${api.id}`).digest("hex") }]);
  });

  test("two customers' keys never collide, and neither sees the other's reports", async () => {
    const api = await start();
    const other = await api.signUp();
    await api.analyze();
    expect((await other.post("/v1/analyze", RANCH, KEY)).status).toBe(202);
    const [report, ...rest] = await api.reports();
    expect([report.address, rest]).toEqual([CABIN.address, []]);
    expect((await other.call(`GET /v1/reports/${report.id}`)).status).toBe(404);
  });

  test("one customer's API keys share its idempotency keys", async () => {
    const api = await start();
    const first = await api.analyze();
    const call = await api.secondApiKey();
    expect((await call("POST /v1/analyze", { key: KEY, body: CABIN })).text).toBe(first.text);
  });

  test("without a key, each call makes a report and is charged", async () => {
    const api = await start();
    await times(2, () => api.call("POST /v1/analyze", { body: CABIN }));
    expect(await api.reports()).toHaveLength(2);
    expect(await api.balance()).toBe(98);
  });

  test("a form submitted many times at once makes one report", async () => {
    const api = await start();
    const answers = await times(10, () => api.analyze());
    expect(new Set(answers.map(({ status, text }) => `${status} ${text}`)).size).toBe(1);
    expect(await api.reports()).toHaveLength(1);
  });
});

describe("lifetime", () => {
  test("a key lasts 24 hours from its first use, and then makes a new report", async () => {
    const api = await start();
    const first = await api.analyze();
    await api.runJobs();
    api.clock.advance(24 * 3_600_000 - 1);
    expect((await api.analyze()).text).toBe(first.text);
    api.clock.advance(1);
    expect((await api.analyze()).json.job_id).not.toBe(first.json.job_id);
    expect(await api.reports()).toHaveLength(2);
    expect(await api.balance()).toBe(98);
  });

  test("an expired key takes another body, and its first job can still be polled", async () => {
    const api = await start();
    const first = await api.analyze();
    await api.runJobs();
    api.clock.advance("25h");
    await api.runJobs();
    expect((await api.analyze(RANCH)).status).toBe(202);
    expect((await api.poll(first)).status).toBe("completed");
  });
});

describe("comparing bodies", () => {
  const backwards = { mode: "off_grid", state: "NM", address: "123 Cabin Rd" };

  test("the order of members does not matter, at any depth", async () => {
    const api = await start();
    const first = await api.analyze();
    expect((await api.analyze(backwards)).text).toBe(first.text);
    const batch = await api.post("/v1/batch", { items: [CABIN] }, "batch");
    expect((await api.post("/v1/batch", { items: [backwards] }, "batch")).text).toBe(batch.text);
  });

  test.each([
    ["a trailing space", { address: "123 Cabin Rd " }],
    ["letter case", { state: "nm" }],
    ["a value", { mode: "recreational" }],
  ])("%s does", async (_, change) => {
    const api = await start();
    await api.analyze();
    expect((await api.analyze({ ...CABIN, ...change })).json.error.code).toBe("idempotency_conflict");
  });
});

describe("a client that retries only 5xx and network errors", () => {
  async function send(url, headers, newKeyEachTime = false) {
    const key = randomUUID();
    for (let attempt = 0; attempt < 4; attempt++) {
      const response = await fetch(url, {
        method: "POST",
        headers: {
          ...headers,
          "content-type": "application/json",
          "idempotency-key": newKeyEachTime ? randomUUID() : key,
        },
        body: JSON.stringify(CABIN),
      }).catch(() => null);
      if (response && response.status < 500) return response.json();
    }
  }

  test.each([
    ["one report", false, 1],
    ["a report for each attempt, if it makes a new key each time", true, 3],
  ])("ends with %s when answers are lost", async (_, newKeyEachTime, count) => {
    const api = await start();
    const proxy = await startLossyProxy(api.gate.fetch, ({ number }) => number <= 2);
    const job = await send(`${proxy.url}/api/acrelens/v1/analyze`, api.headers, newKeyEachTime);
    expect(job.job_id).toMatch(/^job_/);
    expect(await api.reports()).toHaveLength(count);
    expect(await api.balance()).toBe(100 - count);
  });

  test("gets through a backend's 500 and its dropped connection, as one operation with one charge", async () => {
    const api = await inFrontOfBackend("acrelens", ({ number }, response) =>
      number === 2 ? response.destroy() : sendJson(response, number === 1 ? 500 : 201, { number }),
    );
    const proxy = await startLossyProxy(api.gate.fetch, () => false);
    expect(await send(`${proxy.url}/v1/orders`, api.headers)).toEqual({ number: 3 });
    expect(new Set(api.backend.runs.map(({ headers }) => headers["idempotency-key"])).size).toBe(1);
    expect(await api.balance()).toBe(9);
  });
});

describe("the example", () => {
  test("a report follows from its input, says that it is a sample, and can be fetched", async () => {
    const api = await start();
    const accepted = await api.post("/v1/batch", { items: [CABIN, CABIN, RANCH] });
    await api.runJobs();
    const [cabin, twin, ranch] = (await api.poll(accepted)).result.reports;
    expect(twin.factors).toEqual(cabin.factors);
    expect(ranch.factors).not.toEqual(cabin.factors);
    expect((await api.call(`GET /v1/reports/${cabin.report_id}`)).json).toMatchObject({
      ...CABIN,
      score: cabin.score,
      note: expect.stringContaining("sample calculation"),
    });
  });

  test("a batch that costs more than the balance is refused, and leaves its key free", async () => {
    const api = await start();
    const refused = await api.post("/v1/batch", { items: Array(101).fill(CABIN) }, KEY);
    expect([refused.status, refused.json.error.code]).toEqual([402, "insufficient_credits"]);
    expect((await api.post("/v1/batch", { items: Array(100).fill(CABIN) }, KEY)).status).toBe(202);
  });
});
