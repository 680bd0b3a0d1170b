import { describe, expect, test } from "vitest";
import { sendJson } from "../../lib/testing/http.ts";
import { barrier, inFrontOfBackend, limitHeaderNames, redisDown, times } from "./support.ts";

const THREE = ["x-ratelimit-limit", "x-ratelimit-remaining", "x-ratelimit-reset"];

/**
 * Each ending is `[what the caller gets, what becomes of the key]`. A bare status is the backend's own answer.
 * `released`: the key takes any request. `retryable`: it runs the same request again, and refuses another.
 */
const CONTRACTS = {
  acrelens: {
    replay: 201,
    conflict: "409 idempotency_conflict",
    limitHeaders: THREE,
    endings: {
      400: ["400", "released"],
      500: ["500", "retryable"],
      502: ["502", "retryable"],
      503: ["503", "retryable"],
      504: ["504", "retryable"],
      dropped: ["502 upstream_failed", "retryable"],
      silent: ["504 upstream_timeout", "retryable"],
      down: ["503 upstream_unavailable", "retryable"],
    },
  },
  sellraze: {
    replay: 201,
    conflict: "409 idempotency_conflict",
    limitHeaders: THREE,
    endings: {
      400: ["400", "released"],
      500: ["502 analysis_failed", "failed"],
      502: ["502 analysis_failed", "failed"],
      503: ["503 analysis_unavailable", "retryable"],
      504: ["503 analysis_unavailable", "retryable"],
      dropped: ["503 analysis_unavailable", "retryable"],
      silent: ["503 analysis_unavailable", "retryable"],
      down: ["503 analysis_unavailable", "retryable"],
    },
  },
  agrovisio: {
    replay: 200,
    conflict: "409 idempotency_conflict",
    limitHeaders: [...THREE, "x-ratelimit-pool"].sort(),
    endings: {
      400: ["400", "released"],
      500: ["500", "released"],
      502: ["502", "released"],
      503: ["503", "released"],
      504: ["504", "released"],
      dropped: ["502 upstream_failed", "released"],
      silent: ["504 upstream_timeout", "released"],
      down: ["503 upstream_unavailable", "released"],
    },
  },
  audin: {
    replay: 201,
    conflict: "422 IDEMPOTENCY_KEY_MISMATCH",
    limitHeaders: THREE,
    endings: {
      301: ["301", "released"],
      400: ["400", "released"],
      500: ["500", "released"],
      502: ["502", "released"],
      503: ["503", "released"],
      504: ["504", "released"],
      dropped: ["502 UPSTREAM_FAILED", "released"],
      silent: ["504 UPSTREAM_TIMEOUT", "released"],
      down: ["503 UPSTREAM_UNAVAILABLE", "released"],
    },
  },
};

const MAY_HAVE_RUN = ["502", "503", "504", "dropped", "silent"];
const seen = ({ status, json }) => `${status} ${json?.error?.code ?? json?.error?.type ?? ""}`.trim();
const order = (api, key = "k", item = "tea") => api.post("/v1/orders", { item }, key);

describe.each(Object.entries(CONTRACTS))("%s in front of a backend", (contract, expected) => {
  test("replays a success, refuses another request, and charges once", async () => {
    const api = await inFrontOfBackend(contract);
    const first = await order(api);
    expect([first.status, limitHeaderNames(first)]).toEqual([201, expected.limitHeaders]);
    const headers = { "idempotent-replayed": "true" };
    expect(await order(api)).toMatchObject({ status: expected.replay, headers, json: { run: 1 } });
    const conflict = await order(api, "k", "coffee");
    expect(seen(conflict)).toBe(expected.conflict);
    expect(conflict.headers).toMatchObject({
      "content-type": "application/json",
      "oncegate-error": "idempotency_key_reused",
      "x-should-retry": "false",
    });
    expect([api.backend.runs.length, await api.balance()]).toEqual([1, 9]);
  });

  test("keeps a 303, takes keys on POST alone, and sends a stranger no limit headers", async () => {
    const api = await inFrontOfBackend(contract, (_, response) => response.writeHead(303, { location: "/x" }).end());
    expect([seen(await order(api)), seen(await order(api)), api.backend.runs.length]).toEqual(["303", "303", 1]);
    for (const method of ["PUT", "PATCH", "DELETE"]) await times(2, () => api.call(`${method} /v1/x`, { key: "k" }));
    expect(api.backend.runs).toHaveLength(7);

    const wrongPlace = contract === "audin" ? { authorization: `Bearer ${api.secret}` } : { "x-api-key": api.secret };
    const refused = await api.anonymous("GET /v1/x", { headers: wrongPlace });
    expect([refused.status, limitHeaderNames(refused)]).toEqual([401, []]);
  });

  test.each(Object.entries(expected.endings))("the ending %s gives %j", async (ending, [sent, state]) => {
    let healthy = false;
    function respond(_, response) {
      if (healthy) sendJson(response, 201, {});
      else if (ending === "dropped") response.destroy();
      else if (ending !== "silent") sendJson(response, Number(ending), { from: "backend" });
    }
    const api = await inFrontOfBackend(contract, respond, { route: ending === "silent" && { timeout: "400ms" } });
    if (ending === "down") await api.backend.stop();
    const answers = await times(2, (i) => order(api, `k${i}`));
    expect(answers.map(seen)).toEqual([sent, sent]);
    await api.gate.idle();
    expect(await api.row()).toMatchObject({ balance: 10, reserved: 0 });

    healthy = true;
    if (ending === "down") await api.backend.start();
    const firstIds = api.backend.runs.map(({ headers }) => headers["idempotency-key"]);
    expect(seen(await order(api, "k0"))).toBe(state === "failed" ? "409 previous_request_failed" : "201");
    if (MAY_HAVE_RUN.includes(ending)) expect(firstIds).toContain(api.backend.runs.at(-1).headers["idempotency-key"]);
    expect(seen(await order(api, "k1", "coffee"))).toBe(state === "released" ? "201" : expected.conflict);
  });

  test("while Redis is down", async () => {
    const api = await inFrontOfBackend(contract, undefined, await redisDown());
    const answers = await times(21, () => api.call("GET /v1/x"));
    const statuses = contract === "sellraze" ? Array(21).fill(503) : [...Array(20).fill(201), 429];
    expect(answers.map(({ status }) => status).sort()).toEqual(statuses);
  });
});

describe("a duplicate of a call that is still running", () => {
  async function running(contract) {
    const slow = barrier();
    const api = await inFrontOfBackend(contract, (_, response) => slow.wait().then(() => sendJson(response, 201, {})));
    const first = order(api);
    await slow.reached();
    return { api, first, finish: slow.open };
  }

  test.each(["acrelens", "audin"])("waits for its result under %s", async (contract) => {
    const { api, finish } = await running(contract);
    const duplicate = order(api);
    setTimeout(finish, 100);
    expect(await duplicate).toMatchObject({ status: 201, headers: { "idempotent-replayed": "true" } });
    expect(api.backend.runs).toHaveLength(1);
  });

  // All four in one test, so that the ten real seconds pass only once.
  test("is refused at once, or after ten seconds where the contract waits", async () => {
    const refusals = await times(4, async (i) => {
      const { api, first, finish } = await running(Object.keys(CONTRACTS)[i]);
      const began = performance.now();
      const refused = await order(api);
      const waited = performance.now() - began >= 9900;
      finish();
      await first;
      return [seen(refused), refused.headers["retry-after"], waited];
    });
    expect(refusals).toEqual([
      ["503 request_in_progress", "1", true],
      ["409 request_in_progress", "1", false],
      ["409 idempotency_conflict", "1", false],
      ["409 REQUEST_IN_PROGRESS", undefined, true],
    ]);
  });
});

test.each([
  ["acrelens", 202, "queued", false],
  ["sellraze", 202, "queued", false],
  ["agrovisio", 200, "completed", true],
  ["audin", 202, "queued", false],
])("%s replays a finished job as %i and %s", async (contract, status, shown, boundAfterADay) => {
  const api = await inFrontOfBackend(contract, undefined, { route: { retrySafe: true, job: { type: "order" } } });
  const { job_id } = (await order(api)).json;
  await api.runJobs();
  expect(await order(api)).toMatchObject({ status, json: { job_id, status: shown } });
  api.clock.advance("24h");
  expect((await order(api)).json.job_id === job_id).toBe(boundAfterADay);
});
