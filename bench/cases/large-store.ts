import Database from "better-sqlite3";
import { say } from "../../scripts/setup/shell.mjs";
import { call, FIRST_CALLS, load, replaysOf } from "../load.ts";
import { type Options, percentile } from "../measure.ts";
import { atMost, figure } from "../report.ts";
import { readSqlite, type Store, sqliteFile, startOncegate } from "../servers/oncegate.ts";
import { withServer } from "../servers/server.ts";
import { ORDER } from "../work.mjs";
import { type Case, compare, under } from "./case.ts";
import { JOBS } from "./peers.ts";
import { PRICED_CALLS } from "./variants.ts";

const CUSTOMERS = 100;
/** The idempotency key of the store's oldest operation, which has its one conflict. */
const OLDEST_KEY = "the-oldest-key";

let filling: Promise<Store> | undefined;

/** A store filled by real calls, once for all the cases of a run. */
function largeStore(options: Options): Promise<Store> {
  filling ??= fill(options);
  return filling;
}

async function fill(options: Options): Promise<Store> {
  const server = await startOncegate({ customers: CUSTOMERS });
  // The rare kinds of row come first, which is the far end for a list that shows the newest first.
  await call(server, FIRST_CALLS, OLDEST_KEY);
  await call(server, { ...FIRST_CALLS, body: JSON.stringify({ ...ORDER, currency: "USD" }), status: 422 }, OLDEST_KEY);
  await load(server, await replaysOf(server, FIRST_CALLS), 1);
  await load(server, JOBS, 1);

  for (let rows = 0, slice = 0; rows < options.rows; slice++) {
    rows += (await load(server, slice % 2 ? FIRST_CALLS : PRICED_CALLS, options.seconds)).answers;
    say(`  filling the large store: ${figure(rows)} of ${figure(options.rows)}`);
  }
  await server.process.stop();
  return server;
}

/**
 * Makes the store as old as its retention: from now on, the oldest idempotency keys and log rows fall due as fast as
 * they were written, which was at full load. Returns the log's retention.
 */
function age({ data }: Store, forSeconds: number): number {
  const oldest = readSqlite(data, "select created_at from operations order by id limit 1");
  const ageMs = Date.now() - oldest;
  const database = new Database(sqliteFile(data));
  database
    .prepare(
      "update operations set expires_at = created_at + $ageMs, keep_until = created_at + $ageMs where created_at < $until",
    )
    .run({ ageMs, until: oldest + forSeconds * 1000 });
  database.close();
  return Math.ceil(ageMs / 1000);
}

export const sweeping: Case = {
  name: "large-store",
  title: "First calls on a large store, with the sweeper working",
  async run(options) {
    const store = await largeStore(options);
    const began = Date.now();
    const countOld = (table: string, column: string) =>
      readSqlite(store.data, `select count(*) from ${table} where ${column} < ${began}`);
    const [keys, logRows] = [countOld("operations", "created_at"), countOld("requests", "at")];

    // The margin covers the server's start and the counts of its records.
    const startAged = () =>
      startOncegate({ store, logRetentionSeconds: age(store, options.warmUp + options.seconds + 10) });
    const { table, verdicts } = await compare(
      [
        { name: `${figure(keys)} keys`, sample: under(FIRST_CALLS, startAged) },
        { name: "Empty store", sample: under(FIRST_CALLS, () => startOncegate({ customers: CUSTOMERS })), target: 0.7 },
      ],
      options,
    );
    const swept = [keys - countOld("operations", "created_at"), logRows - countOld("requests", "at")].map((n) =>
      figure(n),
    );
    return { table, verdicts: [...verdicts, `Swept meanwhile: ${swept[0]} keys and ${swept[1]} log rows`] };
  },
};

export const start: Case = {
  name: "start",
  title: "From the start of the process to a healthy answer",
  async run(options) {
    const stores = [
      { name: "New store", store: undefined, times: [] as number[] },
      { name: "Large store", store: await largeStore(options), times: [] as number[] },
    ];
    for (let round = 0; round < options.rounds; round++) {
      for (const { store, times } of stores)
        await withServer(startOncegate({ store }), async ({ startMs }) => times.push(startMs));
    }
    return {
      table: [["", "Median ms"], ...stores.map(({ name, times }) => [name, figure(percentile(times, 50))])],
      verdicts: stores.map(({ name, times }) => atMost(name, percentile(times, 50) / 1000, 2, " s")),
    };
  },
};
