import { describe, expect, test, vi } from "vitest";
import { MAX_ENDPOINTS } from "../../domain/webhooks/endpoints.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";

// No job ends in these tests, so nothing is ever sent to these URLs.
const shop = { builtins: { webhooks: "/v1/webhooks" }, routes: {} };
const body = { url: "https://hooks.example.com/in" };

describe.each(DATABASES)("the webhooks builtin on %s", (database) => {
  test("creates, lists and deletes endpoints, and shows the secret once", async () => {
    const { call } = await (await startGate(shop, { database })).customer();
    const first = await call("POST /v1/webhooks", { body: { url: " HTTPS://Hooks.example.com/in#top " } });
    expect(first.status).toBe(201);
    const { secret, ...listed } = first.json;
    expect(secret).toMatch(/^whsec_[\w+/]{43}=$/);
    expect(listed).toMatchObject({ ...body, events: ["job.completed", "job.failed", "job.cancelled"] });
    const second = await call("POST /v1/webhooks", { body: { ...body, events: ["job.failed", "job.failed"] } });

    const page = (await call("GET /v1/webhooks?limit=1")).json;
    expect(page).toMatchObject({ data: [{ id: second.json.id, events: ["job.failed"] }], has_more: true });
    const rest = { data: [listed], has_more: false, next_cursor: null };
    expect((await call(`GET /v1/webhooks?cursor=${page.next_cursor}`)).json).toEqual(rest);

    expect((await call(`DELETE /v1/webhooks/${second.json.id}`)).status).toBe(200);
    expect((await call(`DELETE /v1/webhooks/${second.json.id}`)).status).toBe(404);
    expect((await call("GET /v1/webhooks")).json).toEqual(rest);
  });

  test("keeps one customer's endpoints from another", async () => {
    const gate = await startGate(shop, { database });
    const [owner, other] = [await gate.customer(), await gate.customer()];
    const { id } = (await owner.call("POST /v1/webhooks", { body })).json;
    expect((await other.call("GET /v1/webhooks")).json.data).toEqual([]);
    expect((await other.call(`DELETE /v1/webhooks/${id}`)).status).toBe(404);
    expect((await owner.call("GET /v1/webhooks")).json.data).toHaveLength(1);
  });

  test("makes one endpoint when its operation runs twice", async () => {
    const gate = await startGate(shop, { database });
    const { call } = await gate.customer();
    const { write } = gate.runtime.store;
    const { createEndpoint } = write;
    let made;
    vi.spyOn(write, "createEndpoint").mockImplementationOnce(async (endpoint) => {
      made = await createEndpoint(endpoint);
      throw new Error("The acknowledgement was lost");
    });

    expect((await call("POST /v1/webhooks", { key: "k", body })).status).toBe(500);
    expect((await call("POST /v1/webhooks", { key: "k", body })).json).toMatchObject({
      id: made.id,
      secret: made.secret,
    });
    expect((await call("GET /v1/webhooks")).json.data).toHaveLength(1);
  });

  test("bounds a customer's endpoints, however many calls come at once", async () => {
    const { call } = await (await startGate(shop, { database })).customer();
    const create = () => call("POST /v1/webhooks", { body });
    const answers = await Promise.all(Array.from({ length: MAX_ENDPOINTS + 3 }, create));
    const made = answers.filter(({ status }) => status === 201);
    expect(made).toHaveLength(MAX_ENDPOINTS);
    expect((await create()).json).toMatchObject({ status: 409, code: "invalid_state" });

    await call(`DELETE /v1/webhooks/${made[0].json.id}`);
    expect((await create()).status).toBe(201);
  });
});

test("names the field that is wrong", async () => {
  const { call } = await (await startGate(shop)).customer();
  for (const [given, field, message] of [
    [{}, "url", /https:/],
    [{ url: "ftp://hooks.example.com" }, "url", /https:/],
    [{ url: "https://me:pw@hooks.example.com" }, "url", /credentials/],
    [{ url: "http://127.0.0.1:9/in" }, "url", /loopback/],
    [{ url: "http://localhost/in" }, "url", /loopback/],
    [{ ...body, events: [] }, "events", /at least one/],
    [{ ...body, events: ["job.started"] }, "events.0", /Supported: job.completed/],
  ]) {
    const { json } = await call("POST /v1/webhooks", { body: given });
    expect(json).toMatchObject({ status: 400, fields: [{ field, message: expect.stringMatching(message) }] });
  }
});
