import { randomUUID } from "node:crypto";
import { describe, expect, it } from "vitest";
import config from "../../oncegate.config.ts";
import { startGate } from "../testing/gate.ts";
import { checkedDocument } from "./testing/openapi.ts";

const operationsOf = ({ paths }) =>
  Object.entries(paths).flatMap(([path, item]) =>
    Object.entries(item).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );

describe.each(config.apis.map(({ name }) => name))("the example %s", (name) => {
  it("has a valid document, which describes a success, a replay and a refusal of every operation", async () => {
    const gate = await startGate({ ...config, webhooks: { allowHosts: ["127.0.0.1"] } });
    const { json: document } = await gate.call(`GET /reference/${name}/openapi.json`);
    const conforms = await checkedDocument(document);
    expect(document.servers).toEqual([{ url: `http://gate.test/api/${name}` }]);
    const customer = await gate.customer({ api: name, plan: name === "agrovisio" ? "enterprise" : undefined });

    const ids = {};
    const rank = ({ method, path }) => (method === "DELETE" ? 2 : Number(path.includes("{")));
    const operations = operationsOf(document).sort((a, b) => rank(a) - rank(b));
    expect(operations).toHaveLength(gate.runtime.config.apis.find((api) => api.name === name).routes.length);
    const call = async ({ method, path, requestBody }, key = randomUUID()) => {
      const example = requestBody?.content["application/json"].example;
      const body = method === "POST" && path.endsWith("/webhooks") ? { url: "http://127.0.0.1:9/hook" } : example;
      const target = path.replace(/^(.*)\/\{id\}/, (_, collection) => `${collection}/${ids[collection]}`);
      const answer = await customer.call(`${method} ${target}`, { key, body });
      conforms(`${method} ${path}`, answer);
      return answer;
    };

    for (const operation of operations) {
      const { method, path } = operation;
      if (path.endsWith("/cancel"))
        ids["/v1/jobs"] = (await call(operations.find((it) => it.responses[202]))).json.job_id;
      const key = randomUUID();
      const answer = await call(operation, key);
      expect(answer.status, `${method} ${path}: ${answer.text}`).toBeLessThan(300);
      ids[path] = answer.json?.id ?? answer.json?.data?.[0]?.id ?? ids[path];
      if (answer.status === 202) {
        ids["/v1/jobs"] = answer.json.job_id;
        await gate.tick();
        await gate.idle();
        const { result } = (await call({ method: "GET", path: "/v1/jobs/{id}" })).json;
        if (path === "/v1/damage/assess") ids["/v1/damage/assessments"] = result.assessment_id;
      }
      if (method === "POST") expect((await call(operation, key)).headers["idempotent-replayed"]).toBe("true");
      const refusal = await gate.call(`${method} /api/${name}${path}`);
      expect(conforms(`${method} ${path}`, refusal)).toBe("401");
    }
  });
});
