import { describe, expect, it } from "vitest";
import config from "../../oncegate.config.ts";
import { startGate } from "../testing/gate.ts";
import { JobError } from "./index.ts";
import { connect, failureOf, firstOfEach } from "./testing/connect.ts";

const POLL = { intervalMs: 5, maxIntervalMs: 20 };
const CABIN = { address: "123 Cabin Rd", state: "NM", mode: "off_grid" };
const CAMERA = { images: ["https://example.com/camera.jpg"] };
const FIELD = { name: "North field", country: "LT", land_use: "arable", area_ha: 12.5 };
const LEAD = { fullName: "Mario Rossi", phoneNumber: "+393331234567" };

/** Every call loses its first request, and then its first answer. */
async function overBadNetwork(api, { plan, background = true } = {}) {
  const gate = await startGate(config, { background });
  const methods = ["GET", "POST"];
  const losses = { dropRequest: firstOfEach(...methods), drop: firstOfEach(...methods, "PATCH") };
  return connect(gate, { customer: { api, plan }, ...losses });
}

describe("over a network that loses requests and answers", () => {
  it("acrelens: each report is made once and costs one credit", async () => {
    const { client, customer } = await overBadNetwork("acrelens");
    const accepted = await client.post("/v1/batch", { items: [CABIN, CABIN, CABIN] });
    expect(accepted).toMatchObject({ status: 202, replayed: true, attempts: 3 });

    const job = await client.jobs.wait(accepted.data, POLL);
    const listed = [];
    for await (const report of client.list("/v1/reports", { query: { limit: 2 } })) listed.push(report.id);
    expect(listed.sort()).toEqual(job.result.reports.map(({ id }) => id).sort());
    expect(await customer.row()).toMatchObject({ balance: 97, reserved: 0 });
  });

  it("acrelens: a job that has not started can be cancelled, for free", async () => {
    const { client, customer } = await overBadNetwork("acrelens", { background: false });
    const { data } = await client.post("/v1/analyze", CABIN);
    expect((await client.jobs.cancel(data)).data.status).toBe("cancelled");

    const error = await failureOf(client.jobs.wait(data.poll_url, POLL));
    expect(error).toBeInstanceOf(JobError);
    expect(error).toMatchObject({ kind: "job_cancelled", job: { job_id: data.job_id } });
    expect(await customer.row()).toMatchObject({ balance: 100, reserved: 0 });
  });

  it("sellraze: ten analyses at once cost ten credits", async () => {
    const { client, customer } = await overBadNetwork("sellraze");
    const results = await Promise.all(Array.from({ length: 10 }, () => client.post("/v1/analyze", CAMERA)));
    expect(new Set(results.map(({ data }) => data.id)).size).toBe(10);
    for (const result of results) expect(result).toMatchObject({ replayed: true, data: { credits_charged: 0 } });
    expect((await customer.row()).balance).toBe(90);
  });

  it("sellraze: a failed analysis is not tried again, and is free", async () => {
    const { client, customer } = await overBadNetwork("sellraze");
    const error = await failureOf(client.post("/v1/analyze", { images: ["https://example.com/blur.jpg"] }));
    expect(error).toMatchObject({ code: "previous_request_failed", retriable: false, attempts: 3 });
    expect((await customer.row()).balance).toBe(100);
  });

  it("agrovisio: parcels are made once each, up to the quota and no further", async () => {
    const { client, customer } = await overBadNetwork("agrovisio", { plan: "enterprise" });
    expect(await client.post("/v1/parcels", FIELD)).toMatchObject({ status: 200, replayed: true });
    const bulk = await client.post("/v1/parcels/bulk", { parcels: Array(6).fill(FIELD) });
    expect((await client.jobs.wait(bulk.data, POLL)).result.created).toBe(6);

    const sizes = [];
    for await (const page of client.pages("/v1/parcels", { query: { limit: 3 } })) sizes.push(page.data.length);
    expect(sizes).toEqual([3, 3, 1]);
    expect((await customer.row()).quotas.parcel.active).toBe(7);

    const sandbox = await overBadNetwork("agrovisio", { plan: "sandbox" });
    const error = await failureOf(sandbox.client.post("/v1/parcels/bulk", { parcels: Array(11).fill(FIELD) }));
    expect(error).toMatchObject({ kind: "quota_exceeded", code: "parcel_quota_exceeded", status: 429, attempts: 3 });
  });

  it("audin: a lead is made once, and a PATCH, which its keys do not cover, is never sent twice", async () => {
    const { client, passages } = await overBadNetwork("audin");
    const { data: lead } = await client.post("/leads", LEAD);
    expect((await client.get("/leads")).data.total).toBe(1);

    const error = await failureOf(client.patch(`/leads/${lead.id}`, { fullName: "Maria Rossi" }));
    expect(error).toMatchObject({ kind: "network_error", retriable: false, attempts: 1 });
    expect(error.message).toContain("The PATCH may have run");
    expect(passages.filter(({ method }) => method === "PATCH")).toHaveLength(1);
  });
});
