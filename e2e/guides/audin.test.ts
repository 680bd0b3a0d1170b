import { describe, expect, test } from "vitest";
import { audin } from "../../examples/audin/api.ts";
import { disturbed, host, limitHeaderNames, times, unixSeconds } from "./support.ts";

const KEY = "0b8f3c1e-52a4-4d7b-9c60-3f1e8a7d2b95";
const MARIO = { fullName: "Mario Rossi", phoneNumber: "+393331234567" };
const ANNA = { fullName: "Anna Verdi", phoneNumber: "+393337654321" };

async function start(api = audin) {
  const hosted = await host(api);
  return {
    ...hosted,
    create: (body = MARIO, key = KEY) => hosted.post("/leads", body, key),
    list: (query = "") => hosted.call(`GET /leads${query}`),
    total: async () => (await hosted.call("GET /leads")).json.total,
  };
}
const gatewayError = (code) => ({ success: false, error: { code, message: expect.any(String) } });
const RESOURCE_ERROR = { error: expect.any(String) };

describe("idempotency", () => {
  test("the same key and body return the original lead, and make no second one", async () => {
    const api = await start();
    const first = await api.create();
    expect([first.status, first.json]).toMatchObject([201, MARIO]);
    expect(await api.create()).toMatchObject({ status: 201, text: first.text });
    expect(await api.total()).toBe(1);
  });

  test("so do ten calls at once", async () => {
    const api = await start();
    const answers = await times(10, () => api.create());
    expect(new Set(answers.map(({ status, json }) => `${status} ${json.id}`)).size).toBe(1);
    expect(await api.total()).toBe(1);
  });

  test("a fresh key, or none, makes another lead of the same body", async () => {
    const api = await start();
    await api.create();
    await api.create(MARIO, "fresh");
    await api.call("POST /leads", { body: MARIO });
    expect(await api.total()).toBe(3);
  });

  test("another body is 422 IDEMPOTENCY_KEY_MISMATCH", async () => {
    const api = await start();
    await api.create();
    const { status, json } = await api.create(ANNA);
    expect([status, json]).toEqual([422, gatewayError("IDEMPOTENCY_KEY_MISMATCH")]);
    expect(await api.total()).toBe(1);
  });

  test("only POST takes a key", async () => {
    const api = await start();
    const path = `/leads/${(await api.create()).json.id}`;
    for (const fullName of ["Mario Bianchi", "Mario Neri"]) {
      expect((await api.call(`PATCH ${path}`, { key: KEY, body: { fullName } })).json).toMatchObject({
        ...MARIO,
        fullName,
      });
    }
    expect((await api.call(`DELETE ${path}`, { key: KEY })).status).toBe(204);
    expect((await api.call(`DELETE ${path}`, { key: KEY })).status).toBe(404);
  });

  test("a 2xx is kept for 24 hours", async () => {
    const api = await start();
    const { id } = (await api.create()).json;
    api.clock.advance(24 * 3_600_000 - 1);
    expect((await api.create()).json.id).toBe(id);
    api.clock.advance(1);
    expect((await api.create()).json.id).not.toBe(id);
  });

  test("a body that is refused leaves no key behind", async () => {
    const api = await start();
    expect((await api.create({ fullName: "Mario Rossi" })).status).toBe(400);
    expect((await api.create()).status).toBe(201);
  });

  test.each([409, 500, 503])(
    "nor does a %i from the work, so the key takes the same body or another",
    async (status) => {
      let failures = 2;
      const api = await start(
        disturbed(audin, "POST /leads", (ctx) => failures-- > 0 && ctx.fail(status, "no", "No.")),
      );
      expect(await api.create()).toMatchObject({ status, json: { error: "No." } });
      expect((await api.create()).headers).not.toHaveProperty("idempotent-replayed");
      expect((await api.create(ANNA)).status).toBe(201);
    },
  );

  test.each(["k", "è"])("a key has at most 255 characters, such as %s", async (character) => {
    const api = await start();
    const key = (length) => Buffer.from(character.repeat(length)).toString("latin1");
    expect((await api.create(MARIO, key(255))).status).toBe(201);
    const { status, json } = await api.create(MARIO, key(256));
    expect([status, json]).toEqual([400, gatewayError("IDEMPOTENCY_KEY_INVALID")]);
  });
});

describe("the rate limit", () => {
  test("is 100 calls a minute of any method for each API key, and then 429 RATE_LIMITED", async () => {
    const api = await start();
    const answers = await times(100, (i) => (i % 2 ? api.list() : api.create(MARIO, `key-${i}`)));
    expect(answers.filter(({ status }) => status >= 300)).toEqual([]);
    const { status, json, headers } = await api.list();
    expect([status, json, headers["x-ratelimit-remaining"]]).toEqual([429, gatewayError("RATE_LIMITED"), "0"]);
    expect((await (await api.secondApiKey())("GET /leads")).headers["x-ratelimit-remaining"]).toBe("99");
  });

  test("slides: calls leave the window a minute after they came, not when the clock's minute ends", async () => {
    const api = await start();
    const admitted = async (count) =>
      (await times(count, () => api.list())).filter(({ status }) => status === 200).length;
    api.clock.advance("20s");
    await admitted(30);
    api.clock.advance("30s");
    await admitted(70);
    api.clock.advance("29s");
    expect(await admitted(5)).toBe(0);
    api.clock.advance("2s");
    expect(await admitted(40)).toBe(30);
  });

  test("says truly how long to wait, and a refused call leaves its key free", async () => {
    const api = await start();
    await times(100, () => api.list());
    api.clock.advance("15s");
    const { headers } = await api.create();
    expect(Number(headers["x-ratelimit-reset"])).toBe(unixSeconds(api.clock) + Number(headers["retry-after"]));
    api.clock.advance(headers["retry-after"] * 1000);
    expect((await api.create(ANNA)).status).toBe(201);
  });

  test("shows on every answer, and Retry-After on none but a 429", async () => {
    const api = await start(disturbed(audin, "GET /leads", (ctx) => ctx.fail(503, "unavailable", "Down.")));
    const calls = [
      api.create,
      api.create,
      () => api.create(ANNA),
      () => api.create({}),
      () => api.call("GET /x"),
      api.list,
    ];
    const statuses = [];
    for (const [i, call] of calls.entries()) {
      const answer = await call();
      statuses.push(answer.status);
      expect(limitHeaderNames(answer)).toEqual(["x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset"]);
      expect(answer.headers).toMatchObject({ "x-ratelimit-limit": "100", "x-ratelimit-remaining": `${99 - i}` });
      expect(answer.headers).not.toHaveProperty("retry-after");
    }
    expect(statuses).toEqual([201, 201, 422, 400, 404, 503]);
  });
});

describe("errors", () => {
  test("about a resource are a bare string", async () => {
    const api = await start();
    const invalid = await api.create({ ...MARIO, phoneNumber: "call me" });
    expect([invalid.status, invalid.json]).toEqual([400, { error: expect.stringContaining("phoneNumber") }]);
    for (const path of ["/leads/lead_0", "/nothing"]) {
      const { status, json } = await api.call(`GET ${path}`);
      expect([status, json]).toEqual([404, RESOURCE_ERROR]);
    }
  });

  test("from the gateway have a code, as for an API key that is not in X-API-Key", async () => {
    const api = await start();
    const { status, json } = await api.anonymous("GET /leads", { headers: { authorization: `Bearer ${api.secret}` } });
    expect([status, json]).toEqual([401, gatewayError("UNAUTHORIZED")]);
  });
});

describe("operating limits", () => {
  test("a body may be 10 MB, and not a byte more", async () => {
    const api = await start();
    const padded = (bytes) => ({ ...MARIO, pad: "x".repeat(bytes - JSON.stringify({ ...MARIO, pad: "" }).length) });
    const { status, json } = await api.create(padded(10 * 2 ** 20 + 1));
    expect([status, json]).toEqual([413, gatewayError("BODY_TOO_LARGE")]);
    expect((await api.create(padded(10 * 2 ** 20))).status).toBe(201);
  });

  test("pageSize is at most 100", async () => {
    const api = await start();
    expect((await api.list("?pageSize=100")).status).toBe(200);
    const { status, json } = await api.list("?pageSize=101");
    expect([status, json]).toEqual([400, { error: expect.stringMatching(/pageSize.*100/) }]);
  });

  test("pages hold each lead once, newest first", async () => {
    const api = await start();
    for (const fullName of "ABCDE") await api.create({ ...MARIO, fullName }, fullName);
    const pages = await times(4, (i) => api.list(`?page=${i + 1}&pageSize=2`));
    expect(pages.map(({ json }) => json.data.map(({ fullName }) => fullName).join(""))).toEqual(["ED", "CB", "A", ""]);
  });

  test("there are no webhooks: a change shows by polling the lead", async () => {
    const api = await start();
    expect((await api.post("/webhooks", { url: "https://example.com/hook" })).status).toBe(404);
    const path = `/leads/${(await api.create()).json.id}`;
    await api.call(`PATCH ${path}`, { body: { email: "mario@example.com" } });
    expect((await api.call(`GET ${path}`)).json).toMatchObject({ ...MARIO, email: "mario@example.com" });
  });
});
