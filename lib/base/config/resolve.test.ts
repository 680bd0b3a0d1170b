import { expect, test } from "vitest";
import { startGate } from "../../testing/gate.ts";
import { resolveConfig } from "./resolve.ts";

const api = (options) => ({ apis: [{ name: "shop", upstream: "http://127.0.0.1:8080", ...options }] });
const route = (options, rest) => api({ routes: { "POST /x": options }, ...rest });
const plans = { free: { pools: { standard: { limit: 1 } } } };

test("defaults are filled in, and units worked out however they are typed", () => {
  const [shop] = resolveConfig(api({ timeout: "2 M", routes: { " post  /x": { maxBody: "1.5mb" } } })).apis;
  expect(shop).toMatchObject({
    mount: "/api/shop",
    contract: { name: "standard", ms: { ttl: 86_400_000, lease: 30_000 } },
    routes: [{ name: "POST /x", timeoutMs: 120_000, maxBodyBytes: 1.5 * 2 ** 20 }],
  });
});

test.each([
  [undefined, /the default export/],
  [{ apis: [] }, /apis: Give at least one API/],
  [route({ prise: 1 }), /apis\[0\]\.routes\["POST \/x"\]: Unrecognized key: "prise"/],
  [route({ price: -1 }), /routes\["POST \/x"\]\.price/],
  [route({ timeout: "soon" }), /\.timeout: Expected a duration/],
  [route({ timeout: "30d" }), /\.timeout: Must be at most 7d/],
  [route({ pool: "expensive" }, { plans }), /pool "expensive", which the plan "free" lacks/],
  [route({ quota: { seat: 1 } }, { plans }), /quota "seat", which the plan "free" lacks/],
  [route({ quota: { seat: -1 } }), /Only increases are reserved/],
  [route({ job: { type: "t" } }), /needs retrySafe/],
  [route({ job: { type: "t", backoff: [] }, once: () => "a" }), /both once and job/],
  [route({ public: true, price: 1 }), /public route .* price/],
  [route({ body: { type: "object" } }), /\.body: Expected a Standard Schema/],
  [route({}, { upstream: undefined }), /no handler, and the API has no upstream/],
  [api({ routes: { "/x": {} } }), /Name a route like/],
  [api({ routes: { "GET /a/*/b": {} } }), /Name a route like/],
  [api({ routes: { "GET /:a": {}, "GET /:b": {} } }), /same calls as "GET \/:a"/],
  [api({ upstream: "localhost:8080" }), /upstream.*http:\/\//],
  [api({ mount: "/dashboard/x" }), /mount: These paths are reserved/],
  [api({ contract: "nope" }), /contract.*standard/],
  [api({ contract: { extends: "standard", ttl: 5 } }), /contract\.ttl: Expected a duration/],
  [api({ plans: { free: { pools: { standard: { limit: 1, window: "1d" } } } } }), /window: .*use a quota/],
  [{ apis: [api({ mount: "/" }).apis[0], api({ name: "b", mount: "/" }).apis[0]] }, /apis\[1\]\.mount/],
])("%#: a mistake is named by its place", (config, message) => {
  expect(() => resolveConfig(config)).toThrow(message);
});

test("a start is refused while customers are on a plan that is gone", async () => {
  const gate = await startGate(api({ plans }));
  await gate.customer();
  await expect(startGate(api({ plans: { pro: {} } }), gate.shared)).rejects.toThrow(
    /no plan "free".* 1 of its customers/,
  );
});
