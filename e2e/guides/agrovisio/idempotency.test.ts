import { describe, expect, test } from "vitest";
import { agrovisio } from "../../../examples/agrovisio/api.ts";
import { barrier, disturbed, host, times } from "../support.ts";
import { ASSESS, CLAIM, everyPost, FIELD, KEY, LOOPBACK_HOOKS, refusal, start } from "./support.ts";

describe("the key is required", () => {
  test("on every POST, before anything is run, reserved or billed", async () => {
    const api = await start(LOOPBACK_HOOKS);
    for (const { path, body } of await everyPost(api)) {
      expect(refusal(await api.call(`POST ${path}`, { body })), path).toEqual([400, "idempotency_key_required"]);
    }
    await api.runJobs();
    expect(await api.row()).toMatchObject({ balance: 0, reserved: 0 });
    expect((await api.call("GET /v1/parcels")).json.data).toEqual([]);
  });

  test("after the credential and the body have been checked", async () => {
    const api = await start();
    const post = "POST /v1/parcels";
    expect(refusal(await api.anonymous(post, { body: {} }))).toEqual([401, "unauthorized"]);
    const broken = { body: '{"name":', headers: { "content-type": "application/json" } };
    expect(refusal(await api.call(post, broken))).toEqual([400, "validation_error"]);
    expect(refusal(await api.call(post, { body: { ...FIELD, area_ha: -1 } }))).toEqual([400, "validation_error"]);
    expect(refusal(await api.call(post, { body: FIELD }))).toEqual([400, "idempotency_key_required"]);
    expect((await api.call(post, { body: FIELD, key: KEY })).status).toBe(201);
  });
});

describe("a retry", () => {
  test("of any POST is 200 with Idempotent-Replay and the stored result, whatever the first status", async () => {
    const api = await start(LOOPBACK_HOOKS);
    for (const { path, body, status } of await everyPost(api)) {
      const first = await api.post(path, body, path);
      expect([first.status, first.headers["idempotent-replay"]], path).toEqual([status, undefined]);
      const again = await api.post(path, body, path);
      expect([again.status, again.headers["idempotent-replay"], again.json], path).toEqual([200, "true", first.json]);
    }
  });

  test("finds both statuses declared in the OpenAPI document", async () => {
    const api = await start();
    const { paths } = (await api.gate.call("GET /reference/agrovisio/openapi.json")).json;
    expect(Object.keys(paths[ASSESS].post.responses)).toEqual(expect.arrayContaining(["200", "202"]));
    expect(Object.keys(paths["/v1/parcels"].post.responses)).toEqual(expect.arrayContaining(["200", "201"]));
  });

  test("is not run or billed again, while a new key with the same body is", async () => {
    const api = await start();
    for (const [key, balance] of [
      [KEY, -3500],
      [KEY, -3500],
      ["new", -7000],
    ]) {
      await api.post(ASSESS, CLAIM, key);
      await api.runJobs();
      expect(await api.balance()).toBe(balance);
    }
  });

  test("with another body is 409 idempotency_conflict, and names the key", async () => {
    const api = await start();
    await api.post("/v1/parcels", FIELD, KEY);
    const { status, json, headers } = await api.post("/v1/parcels", { ...FIELD, area_ha: 13 }, KEY);
    expect([status, headers["retry-after"]]).toEqual([409, undefined]);
    expect(json).toEqual({
      error: {
        type: "idempotency_conflict",
        message: expect.any(String),
        detail: { idempotency_key: KEY },
        request_id: headers["x-request-id"],
        doc_url: "http://gate.test/reference/agrovisio#idempotency_conflict",
      },
    });
  });

  async function whileRunning() {
    const slow = barrier();
    const api = await start({ api: disturbed(agrovisio, "POST /v1/parcels", slow.wait) });
    const first = api.post("/v1/parcels", FIELD, KEY);
    await slow.reached();
    return { api, first, finish: slow.open };
  }

  test("while the first call runs is a conflict that is in_progress, and later gets the result", async () => {
    const { api, first, finish } = await whileRunning();
    const early = await api.post("/v1/parcels", FIELD, KEY);
    expect([...refusal(early), early.json.error.detail]).toEqual([
      409,
      "idempotency_conflict",
      { state: "in_progress" },
    ]);
    expect(Number(early.headers["retry-after"])).toSatisfy((seconds) => seconds >= 1 && seconds <= 120);
    finish();
    const { text } = await first;
    expect(await api.post("/v1/parcels", FIELD, KEY)).toMatchObject({ status: 200, text });
  });

  test("finds the key free 120 seconds after the first call's node went silent", async () => {
    const { api, first, finish } = await whileRunning();
    const otherNode = await host(agrovisio, api.gate.shared);
    const retry = () => otherNode.anonymous("POST /v1/parcels", { body: FIELD, key: KEY, headers: api.headers });
    api.clock.advance("119s");
    expect((await retry()).status).toBe(409);
    api.clock.advance("1s");
    expect((await retry()).status).toBe(201);
    finish();
    await first;
    expect((await api.call("GET /v1/parcels")).json.data).toHaveLength(1);
    expect((await api.row()).quotas.parcel).toMatchObject({ active: 1, reserved: 0 });
  });

  test("after 24 hours is a new operation", async () => {
    const api = await start();
    await api.post("/v1/parcels", FIELD, KEY);
    api.clock.advance(24 * 3_600_000 - 1);
    expect((await api.post("/v1/parcels", FIELD, KEY)).status).toBe(200);
    api.clock.advance(1);
    expect((await api.post("/v1/parcels", FIELD, KEY)).status).toBe(201);
  });
});

test("a job and its key last 180 days, and a replay shows the job as it is now", async () => {
  const api = await start();
  const jobs = (await everyPost(api)).filter(({ job }) => job);
  for (const post of jobs) post.first = await api.post(post.path, post.body, post.job);
  await api.runJobs();

  api.clock.advance("179d");
  await api.runJobs();
  for (const { path, body, job, first } of jobs) {
    expect(await api.post(path, body, job)).toMatchObject({
      status: 200,
      headers: { "idempotent-replay": "true" },
      json: { job_id: first.json.job_id, type: job, status: "completed" },
    });
    expect(refusal(await api.post(path, { ...body, other: true }, job))).toEqual([409, "idempotency_conflict"]);
  }

  api.clock.advance("1d");
  for (const { path, body, job, first } of jobs) {
    expect((await api.poll(first)).error.type).toBe("not_found");
    expect((await api.post(path, body, job)).status).toBe(202);
  }
});

describe("publishing an index product", () => {
  async function draft() {
    const api = await start();
    const path = `/v1/index-products/${(await api.post("/v1/index-products", { name: "Drought" })).json.id}`;
    return { api, path, publish: () => api.post(`${path}/publish`) };
  }

  test("again, under another key and a year later, returns the same document and charges no second fee", async () => {
    const { api, path, publish } = await draft();
    const first = await publish();
    expect((await api.call(`GET ${path}`)).json).toEqual({ ...first.json, status: "published" });
    for (const wait of ["1s", "365d"]) {
      api.clock.advance(wait);
      await api.runJobs();
      expect(await publish()).toMatchObject({
        status: 200,
        text: first.text,
        headers: { "idempotent-replay": "true" },
      });
    }
    expect(await api.balance()).toBe(-120_000);
  });

  test("under ten keys at once runs once", async () => {
    const { api, publish } = await draft();
    const answers = await times(10, publish);
    const others = answers.filter(({ headers, json }) => headers["idempotent-replay"] || json.error?.detail.state);
    expect(others).toHaveLength(9);
    expect(await api.row()).toMatchObject({ balance: -120_000, reserved: 0 });
  });

  test("that does not exist costs nothing", async () => {
    const { api } = await draft();
    expect(refusal(await api.post("/v1/index-products/idx_0/publish"))).toEqual([404, "not_found"]);
    expect(await api.balance()).toBe(0);
  });
});
