import { describe, expect, test } from "vitest";
import { DATABASES, startShop } from "../../testing/gate.ts";
import { sendJson } from "../../testing/http.ts";

describe.each(DATABASES)("a key that is held past its ttl, on %s", (database) => {
  async function expiredHold() {
    const respond = ({ number }, response) => (number === 1 ? response.destroy() : sendJson(response, 201, { number }));
    const shop = await startShop(respond, { routes: { "POST /x": { price: 2 } } }, { database });
    const send = async (body = "first") => (await shop.call("POST /x", { key: "k", body })).json;
    const pass = (time) => shop.gate.clock.advance(time) ?? shop.gate.tick();
    await send();
    await pass("25h");
    const [{ id }] = (await shop.gate.ops("GET /idempotency-keys?state=held")).json.data;
    const resolve = (body) => shop.gate.ops(`POST /idempotency-keys/${id}/resolve`, { body });
    return { ...shop, send, pass, resolve };
  }

  test("frees its reservation and its key, and refuses the same request until the log's retention ends", async () => {
    const { send, pass, row } = await expiredHold();
    expect(await row()).toMatchObject({ balance: 10, reserved: 0 });
    expect((await send()).code).toBe("outcome_unknown");
    expect([await send("other"), await send("other")]).toEqual([{ number: 2 }, { number: 2 }]);
    expect((await send()).code).toBe("outcome_unknown");
    await pass("28d");
    expect((await send()).code).toBe("outcome_unknown");
    await pass("1d");
    expect(await send()).toEqual({ number: 3 });
  });

  test("runs again as the same operation once it is resolved, beside the request that took its key", async () => {
    const { backend, send, resolve } = await expiredHold();
    await send("other");
    await resolve({ state: "retryable" });
    expect([await send(), await send(), await send("other")]).toEqual([{ number: 3 }, { number: 3 }, { number: 2 }]);
    const [first, , rerun] = backend.runs.map(({ headers }) => headers["idempotency-key"]);
    expect(rerun).toBe(first);
  });

  test("replays a decision for a new ttl, and a charge that comes so late is uncollected", async () => {
    const { gate, send, pass, resolve, row } = await expiredHold();
    await resolve({ state: "completed", status: 201, body: { found: true }, charge: true });
    await pass("23h");
    expect(await send()).toEqual({ found: true });
    expect((await row()).balance).toBe(10);
    expect((await gate.ops("GET /attention")).json.items).toMatchObject([{ type: "charge.uncollected" }]);
    expect((await gate.ops("GET /check")).json.ok).toBe(true);
    await pass("1h");
    expect(await send()).toEqual({ number: 2 });
  });
});
