import { describe, expect, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { DATABASES } from "../../testing/gate.ts";
import { startBilling } from "./testing/account.ts";

describe.each(DATABASES)("on %s", (database) => {
  test("the check names each figure of credit that is changed behind its back", async () => {
    const gate = await startBilling({ plans: { team: { allowance: 100 } } }, { database });
    const account = await gate.open();
    await account.buy(30);
    await account.hold(5);
    const [{ operation_id }] = await account.ledger("kind=charge");
    for (const reference of ["a", "b"]) await account.refund(operation_id, { amount: 15, reference });
    const grants = [await account.grant({ amount: 1 }), await account.grant({ amount: 2 })].map(({ json }) => json.id);
    for (const id of grants) await account.reverse(id);
    expect((await gate.ops("GET /check")).json.problems).toEqual([]);

    const connection = await connect(gate.runtime.location, "write");
    await connection.begin();
    for (const statement of [
      "update ledger set expiring = -29 where kind = 'charge'",
      "update ledger set reference = 'a', operation_id = 'op_other' where reference = 'b'",
      `update ledger set grant_id = '${grants[0]}' where kind = 'reversal'`,
      "update operations set reserved_credit = null",
      "update customers set spent = 31, allowance_granted = 99",
    ]) {
      await connection.execute(statement, []);
    }
    await connection.commit();
    await connection.close();

    const { problems } = (await gate.ops("GET /check")).json;
    expect(problems.map(({ kind, stored, computed }) => `${kind} ${stored} ${computed}`).sort()).toEqual([
      "expiring_credit 5 0",
      "expiring_credit 70 71",
      "month_count 31 30",
      "month_count 99 100",
      "monthly_total 30 29",
      "repeat 15 0",
      "repeat 2 1",
      "repeat 2 1",
    ]);
  });
});
