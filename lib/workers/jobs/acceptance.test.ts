import { expect, test, vi } from "vitest";
import { DATABASES, startGate } from "../../testing/gate.ts";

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
