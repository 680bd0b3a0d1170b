import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished, vi } from "vitest";
import { createDatabase, redisUrl } from "../../e2e/support/services.ts";
import { resolveConfig } from "../base/config/resolve.ts";
import { parseDuration } from "../base/util/units.ts";
import { newApiKey, newCustomer } from "../domain/customers/customers.ts";
import { mountRuntime } from "../server/mount.ts";
import { startRuntime } from "../server/start.ts";
import { caller, startBackend } from "./http.ts";

export const DATABASES = ["sqlite", "postgres"];
export const ADMIN_TOKEN = "admin-token-for-tests";

export function fakeClock(start = "2027-01-15T12:00:00Z") {
  let now = Date.parse(start);
  return {
    now: () => now,
    /** By milliseconds, or by a duration such as "24h". */
    advance(by) {
      now += typeof by === "string" ? parseDuration(by) : by;
    },
    set(time) {
      now = Date.parse(time);
    },
  };
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "oncegate-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The options that name a fresh, empty store. */
export const freshStore = async (database) => ({
  data: temporaryFolder(),
  databaseUrl: database === "postgres" ? await createDatabase() : null,
});

/**
 * A real gateway in this process, on a fresh store and a fake clock, until the test ends. Nothing runs in the
 * background but by `tick`, unless `background` is set. For a second node, pass the first one's `shared`.
 * A lone API's options may stand for the config: it is then named `shop`, and mounted at the root.
 */
export async function startGate(config, { database = "sqlite", redis = false, ...options } = {}) {
  const shared = {
    ...(options.data ? {} : await freshStore(database)),
    redisUrl: redis ? redisUrl() : null,
    redisPrefix: `${randomUUID()}:`,
    clock: fakeClock(),
    ...options,
  };
  const logs = [];
  const runtime = await startRuntime(
    resolveConfig(config.apis ? config : { apis: [{ name: "shop", mount: "/", ...config }] }),
    {
      adminToken: ADMIN_TOKEN,
      singleNode: true,
      background: false,
      logger: pino({}, { write: (line) => logs.push(JSON.parse(line)) }),
      ...shared,
    },
  );
  const { fetch, close } = mountRuntime(runtime);
  onTestFinished(() => {
    for (const attempt of runtime.attempts) attempt.abort("stopping");
    return close();
  });
  const origin = "http://gate.test";

  return {
    runtime,
    clock: shared.clock,
    shared,
    logs,
    fetch,
    close,
    /** Without a credential. */
    call: caller(fetch, origin),
    ops: caller(fetch, `${origin}/api/ops/v1`, { authorization: `Bearer ${ADMIN_TOKEN}` }),
    /** One pass of all background work. */
    tick: () => runtime.loop.runOnce(),
    /** Waits until no attempt is running. */
    idle: () =>
      vi.waitUntil(() => runtime.attempts.size === 0 && runtime.shares.inFlight === 0, {
        timeout: 10_000,
        interval: 5,
      }),

    /** A new customer with an API key. Its `call` takes paths without the mount. */
    async customer({ api: apiName, balance, name = "Test customer", ...given } = {}) {
      const api = runtime.config.apis.find((api) => api.name === apiName) ?? runtime.config.apis[0];
      const customer = newCustomer(api, { name, ...given }, shared.clock.now());
      const { row: apiKey, secret } = newApiKey(customer, shared.clock.now());
      await runtime.store.write.enrol({ customer: { ...customer, grant: balance ?? customer.grant }, apiKey });
      const headers =
        api.contract.credentials[0] === "bearer" ? { authorization: `Bearer ${secret}` } : { "x-api-key": secret };
      return {
        id: customer.id,
        apiKeyId: apiKey.id,
        secret,
        headers,
        call: caller(fetch, origin + api.mount, headers),
        /** Its row as stored now: `balance`, `reserved`, `quotas`. */
        row: () => runtime.store.read.getCustomer({ customerId: customer.id }),
      };
    },
  };
}

/** A gateway in front of a backend that answers by `respond`, and one customer with a balance of 10. */
export async function startShop(respond, api = {}, options = {}) {
  const backend = await startBackend(respond);
  const gate = await startGate({ upstream: backend.url, ...api }, options);
  return { backend, gate, ...(await gate.customer({ balance: 10 })) };
}
