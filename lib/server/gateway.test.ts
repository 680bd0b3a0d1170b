import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { caller } from "../testing/caller.ts";
import { temporaryFolder } from "../testing/gate.ts";
import { createGateway } from "./gateway.ts";

test("an embedded gateway touches nothing until its first request, and is unavailable until it can start", async () => {
  const data = join(temporaryFolder(), "data");
  const routes = { "GET /hello": { public: true, handler: () => ({ body: "hello" }) } };
  const gateway = createGateway({ apis: [{ name: "a", routes }] }, { data, logger: pino({ enabled: false }) });
  onTestFinished(gateway.close);
  const call = caller(gateway.fetch, "http://app.test/api/a");
  expect(existsSync(data)).toBe(false);

  writeFileSync(data, "a file, where the folder should be");
  expect(await call("GET /hello")).toMatchObject({
    status: 503,
    headers: { "x-request-id": expect.stringMatching(/^req_/) },
  });
  rmSync(data);
  expect((await call("GET /hello")).json).toBe("hello");
});
