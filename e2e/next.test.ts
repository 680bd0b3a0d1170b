import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { caller } from "../lib/testing/caller.ts";
import { temporaryFolder } from "../lib/testing/gate.ts";
import { ADMIN_TOKEN, ROOT } from "./support/server.ts";
import { freePort } from "./support/services.ts";

test.each(["start", "dev"])(
  "plain next %s serves the APIs through the route handler",
  { timeout: 120_000 },
  async (command) => {
    const port = await freePort();
    const { NODE_ENV, ...inherited } = process.env;
    const env = {
      ...inherited,
      ONCEGATE_DATA: temporaryFolder(),
      ONCEGATE_ADMIN_TOKEN: ADMIN_TOKEN,
      NEXT_TELEMETRY_DISABLED: "1",
    };
    const args = ["node_modules/next/dist/bin/next", command, "--port", `${port}`, "--hostname", "127.0.0.1"];
    const next = spawn(process.execPath, args, { cwd: ROOT, env, stdio: "ignore", detached: true });
    const exited = once(next, "exit");
    onTestFinished(() => process.kill(-next.pid, "SIGKILL") && exited);

    const url = `http://127.0.0.1:${port}/api`;
    await vi.waitFor(async () => expect((await fetch(`${url}/ops/health`)).status).toBe(200), {
      timeout: 100_000,
      interval: 200,
    });
    const ops = caller(fetch, `${url}/ops/v1`, { authorization: `Bearer ${ADMIN_TOKEN}` });
    const { id } = (await ops("POST /customers", { body: { api: "audin", name: "A", plan: "default" } })).json;
    const { secret } = (await ops(`POST /customers/${id}/api-keys`, { body: {} })).json;

    const call = caller(fetch, `${url}/audin`, { "x-api-key": secret });
    const lead = { key: "k", body: { fullName: "Ada Lovelace", phoneNumber: "+442071234567" } };
    const first = await call("POST /leads", lead);
    expect(first.status).toBe(201);
    expect(await call("POST /leads", lead)).toMatchObject({
      text: first.text,
      headers: { "idempotent-replayed": "true" },
    });
    expect((await call("GET /missing/")).headers["x-request-id"]).toMatch(/^req_/);
  },
);
