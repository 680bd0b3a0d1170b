import { agrovisio } from "../../../examples/agrovisio/api.ts";
import { host } from "../support.ts";

export const KEY = "6f1c2f7e-1f0e-4a0a-9a8e-1b2c3d4e5f60";
export const FIELD = { name: "North field", country: "LT", land_use: "arable", area_ha: 12.5 };
export const CLAIM = {
  parcel_id: "prc_demo_wheat",
  event_date: "2026-07-15",
  peril: "hail",
  claim_ref: "CLM-2026-8812",
};
export const ASSESS = "/v1/damage/assess";

/** On a plan whose limits are out of the way, unless another is named. */
export const start = ({ api = agrovisio, ...options } = {}) => host(api, { plan: "enterprise", ...options });

/** Every POST that the guide names, as `{ path, body, status, pool, job }`, with what it needs already made. */
export async function everyPost(api) {
  const product = `/v1/index-products/${(await api.post("/v1/index-products", { name: "Drought" })).json.id}`;
  const portfolio = `/v1/portfolios/${(await api.post("/v1/portfolios", { name: "Book" })).json.id}`;
  const parcels = { parcel_ids: ["prc_demo_wheat"] };
  return [
    ["/v1/parcels", FIELD, 201, "write"],
    ["/v1/parcels/bulk", { parcels: [FIELD] }, 202, "write", "bulk_import"],
    ["/v1/indices/batch", parcels, 200, "write"],
    ["/v1/cap/subsidy/calculate", parcels, 200, "write"],
    ["/v1/cap/eco-schemes/optimize", parcels, 200, "write"],
    ["/v1/index-products", { name: "Frost" }, 201, "write"],
    [`${product}/publish`, {}, 200, "write"],
    ["/v1/portfolios", { name: "Other book" }, 201, "write"],
    ["/v1/webhooks", { url: "http://127.0.0.1:9/hook", events: ["job.cancelled"] }, 201, "write"],
    [ASSESS, CLAIM, 202, "expensive", "damage"],
    [`${product}/backtest`, {}, 200, "expensive"],
    [`${portfolio}/risk-score/refresh`, {}, 202, "expensive", "portfolio_refresh"],
  ].map(([path, body, status, pool, job]) => ({ path, body, status, pool, job }));
}

export const LOOPBACK_HOOKS = { webhooks: { allowHosts: ["127.0.0.1"] } };
export const refusal = ({ status, json }) => [status, json.error?.type];
