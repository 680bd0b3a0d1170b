import { eq, sql } from "drizzle-orm";
import { integer, sqliteTable } from "drizzle-orm/sqlite-core";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../db/connection.ts";
import { migrate } from "../../db/migrate.ts";
import { RowSet } from "../../db/row-set.ts";
import { createSession, prepared } from "../../db/session.ts";
import { createCustomer, newCustomer } from "../domain/customers/customers.ts";
import { DATABASES, freshStore } from "../testing/gate.ts";
import { locate } from "./location.ts";

async function open(database) {
  const connection = await connect(locate(await freshStore(database)), "write");
  onTestFinished(() => connection.close());
  await migrate(connection);
  return connection;
}

test.each(DATABASES)("on %s a row set sees what a query wrote, however its SQL begins", async (database) => {
  const session = createSession(await open(database));
  const customer = newCustomer({ name: "shop", plans: { free: { grant: 0 } } }, { name: "A" }, 0);
  const { id } = customer;
  const rename = prepared(({ db, tables: { customers } }) =>
    db
      .with(db.$with("unused").as(db.select({ id: customers.id }).from(customers)))
      .update(customers)
      .set({ name: sql`${customers.name} || '!'` })
      .where(eq(customers.id, id)),
  );
  await session.transaction(async (q) => {
    await createCustomer(q, customer);
    for (const name of ["A!", "A!!"]) {
      await rename(q).execute();
      expect(await q.customers.get(id)).toMatchObject({ name });
    }
  });
});

test("a row set writes exactly the changed columns of a wide table", async () => {
  const connection = await open("sqlite");
  const names = Array.from({ length: 70 }, (_, i) => `c${"x".repeat(i)}`);
  const table = sqliteTable("wide", Object.fromEntries(names.map((name) => [name, integer()])));
  connection.execute(`create table wide (${names.map((name) => `${name} integer default 0`)})`, []);
  connection.execute("insert into wide (c) values (1), (2)", []);

  const rows = new RowSet(connection, table, { key: ["c"] });
  const [first, second] = [await rows.get("1"), await rows.get("2")];
  rows.update(first, { [names[33]]: 5, [names[69]]: 6 });
  rows.update(second, { [names[69]]: 8 });
  rows.update(second, { [names[33]]: 7 });
  const writes = rows.takeWrites();
  expect(writes.map(([, values]) => values.flat())).toEqual([[5, 6, 1, 7, 8, 2]]);
  connection.write(writes);
  expect(connection.execute(`select ${names[1]}, ${names[33]}, ${names[69]} from wide`, []).flat()).toEqual([
    0, 5, 6, 0, 7, 8,
  ]);
});
