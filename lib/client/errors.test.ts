import { describe, expect, it } from "vitest";
import { z } from "zod";
import { CONTRACTS } from "../base/contracts/index.ts";
import { startGate } from "../testing/gate.ts";
import { OncegateError } from "./index.ts";
import { connect, failureOf } from "./testing/connect.ts";

const routes = { "POST /orders": { price: 1, body: z.object({ size: z.int() }), handler: () => ({ status: 201 }) } };

describe.each(Object.keys(CONTRACTS))("under the contract %s", (name) => {
  const start = async (balance) => connect(await startGate({ contract: name, routes }), { customer: { balance } });

  it("a conflict is thrown at once, with its code, message, request ID and idempotency key", async () => {
    const { client } = await start(5);
    await client.post("/orders", { size: 1 }, { idempotencyKey: "order-1" });
    const error = await failureOf(client.post("/orders", { size: 2 }, { idempotencyKey: "order-1" }));

    expect(error).toBeInstanceOf(OncegateError);
    expect(error).toMatchObject({
      kind: "idempotency_key_reused",
      code: CONTRACTS[name].errors.idempotency_key_reused?.code ?? "idempotency_key_reused",
      message: expect.stringContaining("first used with a different request"),
      requestId: expect.stringMatching(/^req_/),
      idempotencyKey: "order-1",
      retriable: false,
      attempts: 1,
    });
  });

  it("bad input and a lack of credit are thrown at once", async () => {
    const { client } = await start(0);
    const invalid = await failureOf(client.post("/orders", { size: "large" }));
    expect(invalid).toMatchObject({ kind: "validation_error", status: 400, attempts: 1 });
    expect(invalid.message).toMatch(/^size: /);
    const unpaid = await failureOf(client.post("/orders", { size: 1 }));
    const status = name === "openai" ? 429 : 402;
    expect(unpaid).toMatchObject({ kind: "insufficient_credits", status, attempts: 1 });
  });
});

it.each(["standard", "agrovisio"])("finds the fields and the link in a %s envelope", async (contract) => {
  const { client } = await connect(await startGate({ contract, routes }));
  const error = await failureOf(client.post("/orders", {}));
  expect(error.fields).toEqual([{ field: "size", message: expect.any(String) }]);
  expect(error.docsUrl).toMatch(/\/reference\/shop#validation_error$/);
});
