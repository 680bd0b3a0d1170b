import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { connect } from "../../db/connection.ts";
import { createSession } from "../../db/session.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { times } from "../testing/http.ts";
import { SET_ASIDE_MS } from "./rejections.ts";

const routes = {
  "POST /orders": { price: 1, handler: () => ({ status: 201, body: {} }) },
  "POST /reports": { price: 1, job: { type: "report", backoff: [] }, handler: () => ({ body: {} }) },
  "GET /things/:id": { handler: () => ({ body: {} }) },
};

async function open(database) {
  const gate = await startGate({ routes }, { database });
  async function sql(...statements) {
    const connection = await connect(gate.runtime.location, "write");
    const results = await createSession(connection).transaction(async () => {
      const all = [];
      for (const statement of statements) all.push(await connection.execute(statement, []));
      return all;
    });
    await connection.close();
    return results.at(-1);
  }

  await sql("create table bad (name text)");
  if (database === "postgres") {
    await sql(`create function reject() returns trigger language plpgsql as $$ begin
      if exists (select from bad where name = coalesce(to_jsonb(new), to_jsonb(old)) ->> tg_argv[0])
        then raise check_violation using message = 'A bad row'; end if;
      return coalesce(new, old); end $$`);
  }
  /** From now on the database refuses that change to a row whose `column` is named in the table `bad`. */
  function reject(change, table, column) {
    const trigger = `create trigger ${table}_${change} before ${change} on ${table} for each row`;
    const value = `${change === "insert" ? "new" : "old"}.${column}`;
    return sql(
      database === "postgres"
        ? `${trigger} execute function reject('${column}')`
        : `${trigger} when ${value} in (select name from bad) begin select raise(abort, 'A bad row'); end`,
    );
  }
  const spoil = (names) => sql("delete from bad", ...names.map((name) => `insert into bad values ('${name}')`));
  const column = async (query) => (await sql(query)).flat().sort();
  async function work() {
    for (let pass = 0; pass < 3; pass++) {
      await gate.tick();
      await gate.idle();
    }
  }
  async function attention() {
    await gate.runtime.attention.flush();
    const { items } = await gate.runtime.store.read.readAttention();
    return items.filter(({ type }) => type === "store.rejected").map(({ subject }) => subject);
  }
  return { gate, sql, reject, spoil, column, work, attention };
}

describe.each(DATABASES)("on %s", (database) => {
  test("whichever rows the store rejects, all others are logged, run and swept, and the node is healthy", async () => {
    const { gate, sql, reject, spoil, column, work, attention } = await open(database);
    await reject("insert", "requests", "target");
    await reject("update", "operations", "key");
    await reject("delete", "operations", "key");
    const customers = await times(3, () => gate.customer({ balance: 1000 }));
    const row = fc.record({
      customer: fc.nat(2),
      kind: fc.constantFrom("logged", "expired", "lapsed", "job"),
      bad: fc.boolean(),
    });

    let round = 0;
    const property = fc.asyncProperty(fc.array(row, { minLength: 8, maxLength: 16 }), async (drawn) => {
      const rows = drawn.map((row, i) => ({ ...row, name: `/things/${round}-${i}` }));
      const ofRound = `like '/things/${round++}-%'`;
      const names = (matches) => rows.flatMap((row) => (matches(row) ? row.name : [])).sort();
      for (const { customer, kind, name } of rows) {
        const { call } = customers[customer];
        await (kind === "logged"
          ? call(`GET ${name}`)
          : call(kind === "job" ? "POST /reports" : "POST /orders", { key: name, body: {} }));
      }
      const lapsed = names(({ kind }) => kind === "lapsed").map((name) => `'${name}'`);
      await sql(`update operations set state = 'running', lease_until = 1 where key in (${[...lapsed, "''"]})`);
      await spoil(names(({ bad }) => bad));

      await work();
      const good = (wanted) => names(({ kind, bad }) => kind === wanted && !bad);
      expect(await column(`select target from requests where target ${ofRound}`)).toEqual(good("logged"));
      expect(await column(`select key from operations where state = 'held' and key ${ofRound}`)).toEqual(
        good("lapsed"),
      );
      const finished = `select key from operations join jobs on jobs.id = job_id where jobs.status = 'completed'`;
      expect(await column(`${finished} and key ${ofRound}`)).toEqual(good("job"));

      gate.clock.advance("100d");
      await work();
      const left = () => column(`select key from operations where key ${ofRound}`);
      expect(await left()).toEqual(names(({ kind, bad }) => kind !== "logged" && bad));
      expect((await gate.call("GET /api/ops/health")).status).toBe(200);

      // Once they are mended, the rows that were set aside are seen to as well.
      await spoil([]);
      for (const time of [SET_ASIDE_MS, "100d"]) {
        gate.clock.advance(time);
        await work();
      }
      expect(await left()).toEqual([]);
    });
    await fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
    expect((await attention()).sort()).toEqual(["jobs", "request log", "sweeper"]);
    expect(await gate.runtime.store.report.checkBooks()).toMatchObject({ ok: true });
  });

  test("a result that is rejected is given up at once, and its key is held rather than run again", async () => {
    const { gate, reject, spoil, work, attention } = await open(database);
    await reject("insert", "ledger", "key");
    await spoil(["bad"]);
    const { call, row } = await gate.customer({ balance: 10 });
    const order = (key) => call("POST /orders", { key, body: {} });
    const answers = await Promise.all(["a", "bad", "b"].map(order));
    expect(answers.map(({ status }) => status)).toEqual([201, 500, 201]);

    await gate.idle();
    gate.clock.advance("10m");
    await work();
    expect((await order("bad")).json.code).toBe("outcome_unknown");
    expect(await row()).toMatchObject({ balance: 8, reserved: 1 });
    expect((await attention()).sort()).toEqual(["calls", "results"]);
  });

  test("a job whose stored request cannot be read fails, and other customers' jobs run", async () => {
    const { gate, sql, column, work } = await open(database);
    for (const key of ["bad", "good"])
      await (await gate.customer({ balance: 1 })).call("POST /reports", { key, body: {} });
    await sql("update operations set request = '{' where key = 'bad'");
    await work();
    expect(await column("select status from jobs")).toEqual(["completed", "failed"]);
  });
});
