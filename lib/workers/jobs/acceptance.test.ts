import { expect, test, vi } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { startJobs } from "./testing/fixtures.ts";

test.each(DATABASES)("on %s, the log row of a 202 commits with its job", async (database) => {
  const route = { price: 1, job: { type: "report", backoff: [] }, handler: () => ({}) };
  const gate = await startGate({ routes: { "POST /reports": route } }, { database });
  const { call } = await gate.customer({ balance: 1 });
  // As if the node died before its next background write.
  vi.spyOn(gate.runtime.store.write, "appendLog").mockResolvedValue(undefined);

  const { headers } = await call("POST /reports", { key: "k" });

  expect((await gate.ops("GET /requests")).json.data).toMatchObject([
    { id: headers["x-request-id"], status: 202, outcome: "executed", operation_id: expect.stringMatching(/^op_/) },
  ]);
});

test("a job keeps its request's headers, also those whose names are part of a credential's, and no credential", async () => {
  const { submit, work, poll } = await startJobs("sqlite", {
    route: { handler: ({ headers }) => ({ body: [headers.author, headers["x-api"], "authorization" in headers] }) },
  });
  const id = await submit({ headers: { author: "Ada", "x-api": "2" } });
  await work();
  expect((await poll(id)).result).toEqual(["Ada", "2", false]);
});
