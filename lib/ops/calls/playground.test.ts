import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

const shop = {
  plans: { free: { grant: 20 } },
  routes: {
    "POST /orders": {
      price: 3,
      example: { item: "lamp" },
      handler: ({ body, customer, headers }) => ({
        status: 201,
        body: { body, customer: customer.id, headers: [...new Headers(headers).keys()] },
      }),
    },
    "GET /large": { handler: () => new Response("x".repeat(100_000)) },
    "GET /events": {
      timeout: "1s",
      handler: () =>
        new Response(
          new ReadableStream({ pull: (stream) => stream.enqueue(Buffer.from(`data: ${"x".repeat(1000)}\n\n`)) }),
          {
            headers: { "content-type": "text/event-stream" },
          },
        ),
    },
  },
};
const ORDER = { method: "post", path: "orders", key: "clé", body: '{"item":"lamp"}' };

describe.each(DATABASES)("on %s", (database) => {
  test("ten at once run once, as a trial customer that is made for it, and are on record", async () => {
    const { ops, customer } = await startGate(shop, { database });
    const paying = await customer({ externalId: "oncegate-trial" });
    expect((await ops("GET /playground")).json).toMatchObject({
      customer_id: null,
      routes: { 0: { example: { item: "lamp" } } },
    });

    const { customer_id: id, answers } = (await ops("POST /playground", { body: { ...ORDER, copies: 10 } })).json;
    const ran = answers.filter(({ outcome }) => outcome === "executed");
    expect(ran).toMatchObject([{ status: 201, charged: 3 }]);
    expect(JSON.parse(ran[0].body)).toMatchObject({ body: { item: "lamp" }, customer: id });
    expect(JSON.parse(ran[0].body).headers).not.toContain("authorization");

    const changed = await ops("POST /playground", { body: { ...ORDER, body: "{}" } });
    expect(changed.json).toMatchObject({ customer_id: id, answers: [{ outcome: "conflict" }] });
    expect((await ops(`GET /customers/${id}`)).json).toMatchObject({ trial: true, balance: 17 });
    expect((await paying.row()).balance).toBe(20);
    expect((await ops(`GET /requests?customer=${id}`)).json.data).toHaveLength(11);
    expect((await ops("GET /audit")).json.data[0]).toMatchObject({ action: "playground.send", target: id });
  });
});

test("it works where the API has credentials of its own", async () => {
  const { ops } = await startGate({ ...shop, authenticate: () => null });
  expect((await ops("POST /playground", { body: ORDER })).json.answers).toMatchObject([{ status: 201 }]);
});

test("a repeated ops call sends nothing", async () => {
  const { ops } = await startGate(shop);
  const send = async () => (await ops("POST /playground", { key: "once", body: { ...ORDER, key: undefined } })).json;
  expect((await send()).answers).toHaveLength(1);
  const { answers, customer_id } = await send();
  expect(answers).toEqual([]);
  expect((await ops(`GET /customers/${customer_id}`)).json.balance).toBe(17);
});

test("a path cannot lead to another API, and a disabled trial customer is not used", async () => {
  const { ops } = await startGate({
    apis: [
      { name: "shop", ...shop },
      { name: "bank", ...shop },
    ],
  });
  const send = (path) => ops("POST /playground", { body: { ...ORDER, api: "shop", path } });
  for (const path of ["/../bank/orders", "/%2e%2e/bank/orders", "/../ops/v1/users"]) {
    expect(await send(path)).toMatchObject({ status: 400, json: { fields: [{ field: "path" }] } });
  }
  await ops(`PATCH /customers/${(await send("/orders")).json.customer_id}`, { body: { disabled: true } });
  expect((await send("/orders")).json.detail).toContain("is disabled");
});

test.each(["/large", "/events"])("only the start of %s is shown", async (path) => {
  const { ops, idle } = await startGate(shop);
  const [answer] = (await ops("POST /playground", { body: { method: "GET", path } })).json.answers;
  expect([answer.body.length, answer.body_cut]).toEqual([65_536, true]);
  await idle();
});
