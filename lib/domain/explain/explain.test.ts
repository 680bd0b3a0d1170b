import { describe, expect, test, vi } from "vitest";
import { idOf, startDesk } from "../../testing/desk.ts";
import { DATABASES } from "../../testing/gate.ts";

const NOON = "at 12:00:00 UTC on 15 Jan 2027";

async function desk(database, api) {
  const started = await startDesk(database, api);
  const why = async (answer) => (await started.lookUp(answer)).explanation;
  const operationOf = async (answer) => (await started.lookUp(answer)).operation_id;
  const resolve = async (answer, body) =>
    started.ops(`POST /idempotency-keys/${await operationOf(answer)}/resolve`, { body });
  return { ...started, why, operationOf, resolve };
}

describe.each(DATABASES)("on %s", (database) => {
  test("a success, its replay and a conflict, before and after a refund and a purge", async () => {
    const { order, why, ops, operationOf, tick } = await desk(database);
    const first = await order("k", { address: "1 Main St" });
    const replay = await order("k", { address: "1 Main St" });
    expect(await why(first)).toBe(
      "Succeeded. The call ran and was answered with status 201. It was charged 2 credits. There is nothing more to do.",
    );
    expect(await why(replay)).toContain(
      `not charged: the operation was charged 2 credits once, on request ${idOf(first)}`,
    );
    expect(await why(await order("k", { address: "1 Main St " }))).toBe(
      `Refused. This idempotency key was first used ${NOON} with a different \`address\` (this one ends in a space), ` +
        `so this request did not run. As for the first call: The work answered 201 ${NOON}, and that answer is stored. ` +
        `This request was not charged: the first call was charged 2 credits once, on request ${idOf(first)}. ` +
        "If this was meant as a retry, do not give it a new idempotency key: that would run the work again, and charge for it again. " +
        "Only different work needs a new key. A retry must repeat the first request exactly.",
    );

    const operation = await operationOf(first);
    await ops(`POST /operations/${operation}/refund`, { body: { note: "Goodwill" } });
    expect(await why(first)).toContain(`It was charged 2 credits. That was refunded ${NOON}.`);
    await ops(`DELETE /idempotency-keys/${operation}`);
    expect(await why(first)).toContain("An operator has since purged the idempotency key");
    await tick();
    expect(await why(replay)).toContain("An operator has since purged the idempotency key");
  });

  test("a held call follows its operation: resolved as completed, rerun, or left to expire", async () => {
    const { order, why, resolve, clock, tick, lookUp } = await desk(database);
    const drop = (key) => order(key, { act: "drop" });
    const [completed, rerun, expired] = [await drop("a"), await drop("b"), await drop("c")];
    const retry = await drop("a");
    expect(await why(completed)).toMatch(/^No answer\..* is held.*2 credits, is reserved.*Keep the idempotency key/);
    expect(await why(retry)).toMatch(/^Outcome unknown\..*had no known outcome.* is held/);
    expect(await why(await order("a", { other: 1 }))).toMatch(
      /^Refused\..* is held.*first call's price, 2 credits, is reserved.*do not give it a new idempotency key.*could run twice/,
    );

    await resolve(completed, { state: "completed", status: 201, body: {}, charge: true });
    expect(await why(completed)).toMatch(
      /An operator resolved it as completed, with status 201.*It was charged 2 credits/,
    );
    expect(await lookUp(retry)).toMatchObject({ charged: 0, explanation: expect.stringContaining("2 credits once") });

    await resolve(rerun, { state: "retryable" });
    expect(await why(rerun)).toMatch(
      /An operator decided .* that the work did not run.*Nothing was charged\. Send the same request again/,
    );
    const again = await drop("b");
    expect(await why(rerun)).toContain(`It was run again by request ${idOf(again)}. The idempotency key is held`);

    clock.advance("25h");
    expect(await why(expired)).toMatch(/is held.*2 credits, is reserved/);
    await tick();
    expect(await why(expired)).toMatch(/is held.*Nothing was charged\. Keep the idempotency key/);
  });

  test("a request, its key and its job tell one story, whose reply leaves out an operator's note", async () => {
    const { acme, ops, get, tick, idle, lookUp } = await desk(database);
    const accepted = await acme.call("POST /reports", { key: "a", body: {} });
    await tick();
    await idle();
    const { operation_id: operation } = await lookUp(accepted);
    await ops(`POST /operations/${operation}/refund`, { body: { note: "They threatened to leave" } });

    const money = `It was charged 7 credits. That was refunded ${NOON}.`;
    const paths = [`/requests/${idOf(accepted)}`, `/idempotency-keys/${operation}`, `/jobs/${accepted.json.job_id}`];
    for (const path of paths) {
      const { explanation, explanation_parts } = await get(path);
      expect(explanation_parts.money).toBe(`${money} Its note says: They threatened to leave.`);
      expect(explanation).toContain(`completed ${NOON}. ${money} Poll the job`);
    }
  });

  test("a call that timed out shows the charge for its late answer", async () => {
    const { acme, why, release, idle, lookUp, get } = await desk(database);
    const slow = () => acme.call("POST /slow", { key: "k", body: { act: "wait" } });
    const timedOut = await slow();
    const duplicate = await slow();
    release();
    await idle();

    expect(await lookUp(timedOut)).toMatchObject({ status: 504, outcome: "error", charged: 2 });
    expect((await get("/requests?status=504")).data[0].charged).toBe(2);
    expect(await why(timedOut)).toMatch(/^Timed out\..*answered 201.*too late for this call.*It was charged 2 credits/);
    expect(await why(duplicate)).toMatch(/^Not run twice\..*that answer is stored\. This request was not charged/);
  });

  test("a call that has no answer yet is found through its operation", async () => {
    const { order, get, clock, waiting, release } = await desk(database);
    const pending = order("k", { act: "wait" });
    await vi.waitUntil(() => waiting.length === 1, { timeout: 10_000 });
    const [{ first_request_id: id }] = (await get("/idempotency-keys")).data;
    clock.advance("5s");
    const explanation = expect.stringMatching(/^Still running\..*2 credits, is reserved/);
    expect(await get(`/requests/${id}`)).toMatchObject({ source: "operation", status: null, explanation });
    release();
    expect(idOf(await pending)).toBe(id);
  });

  test("a 202 follows its job to a charge or a failure", async () => {
    const { acme, why, tick, idle, lookUp, clock } = await desk(database);
    const report = (key, body) => acme.call("POST /reports", { key, body });
    const [good, bad] = [await report("a", {}), await report("b", { act: 500 })];
    expect(await why(good)).toMatch(/^Accepted\..* is queued\. Nothing has been charged yet\. The price, 7 credits/);
    await tick();
    await idle();

    expect(await lookUp(good)).toMatchObject({ charged: 7, job: { id: good.json.job_id, status: "completed" } });
    expect(await why(bad)).toMatch(
      /failed .*, after 1 attempt\..*Nothing was charged\. To try again.*new idempotency key/,
    );
    expect(await why(await report("b", { act: 500 }))).toMatch(/^Replayed\..*The job, job_\w+, failed/);
    expect((await lookUp(good)).explanation_parts.advice).toBe("Poll the job for its result.");
    await tick();
    clock.advance("31d");
    await tick();
    expect(await why(good)).toMatch(/^Succeeded\..*It was charged 7 credits/);
  });
});

test("each refusal names its cause, and says that nothing was charged", async () => {
  const unit = { currency: "EUR", decimals: 2 };
  const { acme, call, customer, order, why } = await desk("sqlite", { unit, maxBody: "1KB" });
  const poor = await customer({ balance: 1 });
  await acme.call("POST /seats");
  const headers = { "content-type": "application/json" };
  const refusals = [
    [await call("POST /orders"), /No API key was sent.*Check the credential/],
    [await acme.call("GET /nowhere"), /There is no route for GET \/nowhere\..*Check the method/],
    [
      await acme.call("POST /orders", { key: "k", headers, body: "[".repeat(201) }),
      /not valid: body: Not valid JSON.*Correct the/,
    ],
    [await order("k", { text: "x".repeat(2000) }), /Send a smaller body/],
    [await order("k".repeat(256)), /256 bytes long.*a valid idempotency key/],
    [await poor.call("POST /orders", { key: "k" }), /costs 0\.02 EUR.*had 0\.01 EUR.*Add credit.*was not used up/],
    [await acme.call("POST /seats"), /not a rate limit\. The seat quota is 1.*Retrying does not help/],
  ];
  for (const [answer, cause] of refusals) {
    expect(await why(answer)).toMatch(cause);
    expect(await why(answer)).toMatch(/^Refused\..*Nothing ran and nothing was charged\./);
  }
});

test("each way in which the work can fail has its own advice", async () => {
  const { acme, order, why, backend } = await desk("sqlite");
  const publish = (key) => acme.call("POST /publish", { key, body: { product: "p" } });
  await publish("p1");
  const endings = [
    [await order("a", { act: 400 }), /^Failed\..*status 400\. Nothing was charged\. Correct what/],
    [await order("b", { act: 429 }), /^Rate limited upstream\..*not from the plan's limits.*Wait/],
    [await order("c", { act: 500 }), /^Failed\..*status 500\. That answer is stored\..*with a new idempotency key/],
    [await order("c", { act: 500 }), /^Replayed\..*status 500, and nothing ran.*with a new idempotency key/],
    [await order("d", { act: 502 }), /^Failed\..*status 502\. The idempotency key is held/],
    [await order("e", { act: 307 }), /^Redirected\..*Follow the redirect/],
    [await order(undefined, { act: "drop" }), /^No answer\..*had no idempotency key.*Nothing was charged/],
    [await acme.call("POST /safe", { key: "f", body: { act: "drop" } }), /safe to run again.*Send the same request/],
    [await publish("p2"), /^Replayed\. This route succeeds only once for each value.*5 credits once/],
  ];
  await backend.stop();
  endings.push([await order("g"), /^Not delivered\..*Nothing ran and nothing was charged\. Send the same request/]);
  for (const [answer, explanation] of endings) expect(await why(answer)).toMatch(explanation);
});

test("a handler's failures, and what a retry of one gets", async () => {
  const routes = {
    "POST /throws": { handler: () => Promise.reject(new Error("private cause")) },
    "POST /fails": { handler: ({ fail }) => fail(501, "no_model", "No model fits") },
    "POST /large": { handler: () => new Response(new Uint8Array(11 * 2 ** 20)) },
  };
  const contract = { extends: "standard", endings: { answers: [{ status: [501], state: "failed" }] } };
  const { acme, why } = await desk("sqlite", { routes, contract });
  const send = async (path) => why(await acme.call(`POST ${path}`, { key: path }));
  expect(await send("/throws")).toMatch(/^Failed\. The API's own code failed\..*That answer is stored/);
  expect(await send("/fails")).toMatch(/status 501\. No model fits\. The operation failed for good/);
  expect(await send("/fails")).toMatch(/^Failed before\..*with a new idempotency key/);
  await send("/large");
  expect(await send("/large")).toMatch(/^Answer not stored\..*charges the work again/);
});
