import { expect, test } from "vitest";
import { connect } from "../../../db/connection.ts";
import { locate } from "../../store/location.ts";
import { DATABASES, startGate } from "../../testing/gate.ts";
import { booksOf } from "../../testing/meters.ts";

test.each(DATABASES)("on %s, check finds each metered sum that has gone wrong", async (database) => {
  const meter = { rates: { pages: 0.3 }, estimate: { pages: 9 } };
  const gate = await startGate(
    { routes: { "POST /x": { meter, handler: () => ({ usage: { pages: 4 } }) } } },
    { database },
  );
  const { id, call } = await gate.customer({ balance: 10 });
  await call("POST /x");
  await call("POST /x");

  const connection = await connect(locate(gate.shared), "write");
  await connection.begin();
  await connection.execute("update customers set fraction = '0.5', running = 1", []);
  await connection.execute("update meter_totals set quantity = '8.000000000000000001', cost = '2'", []);
  await connection.commit();
  await connection.close();

  expect((await booksOf(gate.ops, id).problems()).map(({ kind, message }) => `${kind}: ${message}`)).toEqual([
    "running: The number of running operations is 1, and should be 0.",
    "fraction: The fraction that is carried is 0.5, and should be 0.4.",
    "usage_total: The quantity of pages on POST /x on 2027-01-15 is 8.000000000000000001, and should be 8.",
    "usage_total: The cost of pages on POST /x on 2027-01-15 is 2, and should be 2.4.",
  ]);
});
