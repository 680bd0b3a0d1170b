import { describe, expect, it } from "vitest";
import { acceptedJobSchema } from "../domain/jobs/document.ts";
import { startGate } from "../testing/gate.ts";
import { sendJson, startBackend } from "../testing/http.ts";
import { createClient, JobError } from "./index.ts";
import { connect, failureOf, QUICK } from "./testing/connect.ts";

async function start(respond, options) {
  const backend = await startBackend(respond);
  return { backend, client: createClient({ baseUrl: `${backend.url}/api/shop/`, retry: QUICK, ...options }) };
}

describe("a request", () => {
  it("joins the path to the mount, and encodes the query", async () => {
    const { client, backend } = await start(undefined, { apiKey: " secret\n", headers: { "X-Team": "a" } });
    const query = { tag: ["a b", "c&d"], since: new Date(0), none: undefined };
    await client.get("v1/orders?limit=2", { query, headers: { "x-team": "b" } });
    await client.get("//elsewhere/x");
    expect(backend.runs).toMatchObject([
      {
        url: "/api/shop/v1/orders?limit=2&tag=a+b&tag=c%26d&since=1970-01-01T00%3A00%3A00.000Z",
        headers: { authorization: "Bearer secret", "x-team": "b" },
      },
      { url: "/api/shop//elsewhere/x" },
    ]);
  });

  it("sends the very same bytes again, for a form, a stream and an object that has changed since", async () => {
    const { client, backend } = await start((request, response) =>
      sendJson(response, request.number % 2 ? 502 : 200, 1),
    );
    const form = new FormData();
    form.set("photo", new Blob([new Uint8Array([0, 255])]), "a.png");
    const order = { size: 1 };
    for (const body of [form, new Blob(["streamed"]).stream(), order]) {
      await client.post("/", body, { onRetry: () => body === order && order.size++ });
      const [first, second] = backend.runs.slice(-2);
      expect(second).toEqual(first);
    }
    expect(backend.runs[0].headers["content-type"]).toMatch(/^multipart\/form-data; boundary=/);
    expect(backend.runs.slice(3, 5).map(({ body }) => `${body}`)).toEqual(["streamed", '{"size":1}']);
  });

  it("is refused before anything is sent, if it is the caller's mistake", async () => {
    const { client, backend } = await start();
    await expect(client.request("GET", "/", { body: {} })).rejects.toThrow(TypeError);
    await expect(client.post("/", {}, { idempotencyKey: "a\nb" })).rejects.toThrow(TypeError);
    await expect(client.get("/", { retry: { attempts: Number.NaN } })).rejects.toThrow("retry.attempts");
    await expect(client.jobs.get("http://127.0.0.1:1/v1/jobs/1")).rejects.toThrow("another origin");
    await expect(client.jobs.wait({ status: 202, data: {} })).rejects.toThrow("poll_url");
    expect(backend.runs).toEqual([]);
    for (const baseUrl of [undefined, "localhost:3000"]) expect(() => createClient({ baseUrl })).toThrow("baseUrl");
    expect(() => createClient({ baseUrl: backend.url, apiKey: "se\ncret" })).toThrow(/^apiKey has a character/);
  });
});

describe("an answer", () => {
  it.each([
    ["application/json; charset=utf-8", '\uFEFF{"a":1}', { a: 1 }],
    ["application/x-ndjson", "1\n", "1\n"],
    ["text/csv", "é", "é"],
    ["image/png", "AB", new Uint8Array([65, 66])],
    ["application/json", "", undefined],
  ])("of type %s is read as that", async (type, body, data) => {
    const { client } = await start((_, response) => response.writeHead(200, { "content-type": type }).end(body));
    expect((await client.get("/")).data).toEqual(data);
  });

  it("is not followed if it redirects", async () => {
    const { client, backend } = await start((request, response) =>
      response.writeHead(request.number === 1 ? 303 : 307, { location: "/there" }).end(),
    );
    expect((await client.post("/")).headers.get("location")).toBe("/there");
    await expect(client.post("/")).rejects.toThrow("redirects this call to /there");
    expect(backend.runs).toHaveLength(2);
  });

  it("streams as it arrives, until the caller aborts", async () => {
    const { client } = await start((_, response) => response.write("data: 1\n\n"));
    const controller = new AbortController();
    const reader = (await client.stream("POST", "/", { signal: controller.signal })).data.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toBe("data: 1\n\n");
    controller.abort();
    await expect(reader.read()).rejects.toThrow("aborted");
  });
});

it("fetches a page only when it is needed, and stops at a list that goes round", async () => {
  const { client, backend } = await start((_, response) =>
    sendJson(response, 200, { data: [1, 2], has_more: true, next_cursor: "same" }),
  );
  const items = client.list("/");
  expect([(await items.next()).value, (await items.next()).value, backend.runs.length]).toEqual([1, 2, 1]);
  await items.next().then(() => items.next());
  await expect(items.next()).rejects.toThrow("no new next_cursor");
});

describe("jobs.wait", () => {
  const POLL = { intervalMs: 5, maxIntervalMs: 20 };
  async function submit(handler, background = true) {
    const gate = await startGate(
      { routes: { "POST /work": { job: { type: "work", backoff: [] }, handler } } },
      { background },
    );
    const { client } = await connect(gate);
    return { client, job: acceptedJobSchema.parse((await client.post("/work")).data) };
  }

  it("reports each change once, and gives the result", async () => {
    const seen = [];
    const { client, job } = await submit(async (ctx) => {
      ctx.progress(50, "halfway");
      await expect.poll(() => seen.at(-1), { timeout: 20_000 }).toBe("running halfway");
      return { body: { answer: 42 } };
    });
    const onProgress = ({ status, progress }) => seen.push(`${status} ${progress.step}`);
    expect((await client.jobs.wait(job, { ...POLL, onProgress })).result).toEqual({ answer: 42 });
    expect(seen).toEqual([...new Set(seen)]);
    expect(seen.at(-1)).toMatch(/^completed/);
  });

  it("throws a failed job's own error", async () => {
    const { client, job } = await submit((ctx) => ctx.fail(422, "no_data", "There is no data for that day."));
    const error = await failureOf(client.jobs.wait(job, POLL));
    expect(error).toBeInstanceOf(JobError);
    expect(error).toMatchObject({ kind: "job_failed", code: "no_data", job: { status: "failed" } });
    expect(error.message).toContain("no data for that day");
  });

  it("ends on a signal or a timeout, and leaves the job alone", async () => {
    const { client, job } = await submit(() => ({}), false);
    const controller = new AbortController();
    const options = { intervalMs: 60_000, signal: controller.signal, onProgress: () => controller.abort() };
    expect(await failureOf(client.jobs.wait(job, options))).toMatchObject({ kind: "aborted" });
    expect(await failureOf(client.jobs.wait(job, { ...POLL, timeoutMs: 50 }))).toMatchObject({ kind: "timeout" });
    expect((await client.jobs.get(job)).data.status).toBe("queued");
  });
});
