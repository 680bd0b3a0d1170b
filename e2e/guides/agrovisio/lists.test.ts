import { describe, expect, test } from "vitest";
import { ASSESS, CLAIM, FIELD, refusal, start } from "./support.ts";

async function importParcels(api, parcels) {
  const accepted = await api.post("/v1/parcels/bulk", { parcels });
  await api.runJobs();
  return (await api.poll(accepted)).result.parcel_ids;
}

async function walk(api, query, betweenPages) {
  const ids = [];
  for (let cursor = ""; ; await betweenPages?.()) {
    const { data, has_more, next_cursor } = (await api.call(`GET /v1/parcels?${query}${cursor}`)).json;
    ids.push(...data.map(({ id }) => id));
    if (!has_more) return ids;
    cursor = `&cursor=${next_cursor}`;
  }
}

describe("pagination", () => {
  test("a scan sees each parcel once, though imports land halfway through it", async () => {
    const api = await start();
    const ids = await importParcels(api, Array(250).fill(FIELD));
    const seen = await walk(api, "limit=100", () => importParcels(api, Array(20).fill(FIELD)));
    expect(seen.toSorted()).toEqual(ids.toSorted());
  });

  test("filters hold across pages, for the demo parcels too", async () => {
    const api = await start();
    const vineyard = { ...FIELD, country: "FR", land_use: "vineyard" };
    const ids = await importParcels(api, [FIELD, vineyard, { ...vineyard, country: "IT" }, vineyard]);
    expect(await walk(api, "limit=1&country=fr&land_use=vineyard")).toEqual([ids[3], ids[1]]);
    expect(await walk(api, "limit=1&demo=true")).toHaveLength(3);
    expect(await walk(api, "demo=true&country=LV")).toEqual(["prc_demo_meadow"]);
  });

  test.each([
    ["/v1/parcels?limit=100&cursor=eyJpZCI6...", "cursor", /next_cursor/],
    ["/v1/parcels?demo=true&cursor=eyJpZCI6...", "cursor", /next_cursor/],
    ["/v1/portfolios?cursor=", "cursor", /next_cursor/],
    ["/v1/parcels?offset=100", "offset", /limit, cursor, country, land_use, demo/],
    ["/v1/parcels?land_use=swamp", "land_use", /arable, grassland/],
    ["/v1/parcels?country=Lithuania", "country", /LT, LU, LV/],
    ["/v1/parcels/prc_demo_wheat?expand=all", "expand", /takes none/],
    ["/v1/account?verbose=1", "verbose", /takes none/],
  ])("GET %s is a validation_error that says what is supported", async (target, field, supported) => {
    const refused = await (await start()).call(`GET ${target}`);
    expect(refusal(refused)).toEqual([400, "validation_error"]);
    expect(refused.json.error.detail).toEqual({ fields: [{ field, message: expect.stringMatching(supported) }] });
  });
});

describe("the example's calculations", () => {
  test("subsidies follow from each parcel's area and use", async () => {
    const api = await start();
    await importParcels(api, [
      { ...FIELD, area_ha: 10 },
      { ...FIELD, land_use: "forest" },
    ]);
    expect((await api.post("/v1/cap/subsidy/calculate")).json).toMatchObject({
      total_eur: 850,
      note: expect.stringContaining("sample calculation"),
    });
    const { parcels } = (await api.post("/v1/cap/eco-schemes/optimize", {})).json;
    expect(parcels).toMatchObject([
      { scheme: null, amount_eur: 0 },
      { scheme: "cover_crops", amount_eur: 1100 },
    ]);
  });

  test("an assessment is kept, and one of an unknown parcel is refused before it becomes a job", async () => {
    const api = await start();
    expect(refusal(await api.post(ASSESS, { ...CLAIM, parcel_id: "prc_0" }))).toEqual([404, "not_found"]);
    const accepted = await api.post(ASSESS, CLAIM);
    await api.runJobs();
    const { result } = await api.poll(accepted);
    expect(result.damaged_area_ha).toBeCloseTo((42.5 * result.damage_pct) / 100, 1);
    expect((await api.call(`GET /v1/damage/assessments/${result.assessment_id}`)).json).toEqual(result);
  });

  test("a batch names the parcels that it cannot find, another customer's among them", async () => {
    const api = await start();
    const { id } = (await (await api.signUp()).post("/v1/parcels", FIELD)).json;
    const { json } = await api.post("/v1/indices/batch", { parcel_ids: [id, "prc_demo_wheat"], date: "2026-07-22" });
    expect(json.not_found).toEqual([id]);
    expect(json.data[0].series.map(({ date }) => date)).toEqual([
      "2026-07-01",
      "2026-07-08",
      "2026-07-15",
      "2026-07-22",
    ]);
  });

  test("a backtest pays in the years that are below the threshold", async () => {
    const api = await start();
    for (const [threshold, mean] of [
      [0, 0],
      [1, 300],
    ]) {
      const { id } = (await api.post("/v1/index-products", { name: "Cover", threshold, payout_eur_per_ha: 300 })).json;
      expect((await api.post(`/v1/index-products/${id}/backtest`)).json.mean_payout_eur_per_ha).toBe(mean);
    }
  });

  test("a refresh stores the risk score on its portfolio", async () => {
    const api = await start();
    const { id } = (await api.post("/v1/portfolios", { name: "Book", parcel_ids: ["prc_demo_wheat"] })).json;
    const accepted = await api.post(`/v1/portfolios/${id}/risk-score/refresh`);
    await api.runJobs();
    const { result } = await api.poll(accepted);
    expect(result.score).toSatisfy((score) => score > 0 && score < 100);
    expect((await api.call("GET /v1/portfolios")).json.data).toMatchObject([{ id, risk_score: result }]);
  });
});
