import Database from "better-sqlite3";
import { resolveConfig } from "../../lib/base/config/resolve.ts";
import { monthOf, monthSpan } from "../../lib/base/util/time.ts";
import { newApiKey, newCustomer } from "../../lib/domain/customers/customers.ts";
import { locate } from "../../lib/store/location.ts";
import { openStore } from "../../lib/store/store.ts";
import { say } from "../../scripts/setup/shell.mjs";
import { inParallel, type Load, load } from "../load.ts";
import { type Options, percentile, warmUp } from "../measure.ts";
import config from "../oncegate.config.ts";
import { atMost, figure } from "../report.ts";
import { readSqlite, type Store, sqliteFile, startOncegate } from "../servers/oncegate.ts";
import { newFolder, withServer } from "../servers/server.ts";
import { type Case, compare, under } from "./case.ts";
import { PRICED_CALLS } from "./variants.ts";

const PLAN = "subscription";
const CUSTOMERS = 100_000;

export const allowance: Case = {
  name: "allowance",
  title: "Priced calls with an allowance and a spend limit",
  run: (options) =>
    compare(
      [
        { name: "With both", sample: under(PRICED_CALLS, () => startOncegate({ plan: PLAN })) },
        { name: "With neither", sample: under(PRICED_CALLS, startOncegate), target: 0.9 },
      ],
      options,
    ),
};

/** Made with the store's own command, since making this many through the ops API takes minutes. */
async function storeOfCustomers(): Promise<Store> {
  say(`  creating ${figure(CUSTOMERS)} customers`);
  const [api] = resolveConfig(config).apis;
  if (!api) throw new Error("The benchmark's config has no API");
  const data = await newFolder();
  const store = await openStore(locate({ data, databaseUrl: null }));
  const apiKeys = await inParallel(CUSTOMERS, async (number) => {
    const customer = newCustomer(api, { name: `Shop ${number}`, plan: PLAN }, Date.now());
    const { row: apiKey, secret } = newApiKey(customer, customer.now);
    await store.write.enrol({ customer, apiKey });
    return secret;
  }).finally(store.close);
  return { data, apiKeys };
}

/** Puts every customer's books in the last moment of last month, with an allowance that has expired since. */
function endMonth({ data }: Store): void {
  const database = new Database(sqliteFile(data));
  database
    .prepare("update customers set books_at = $start - 1, expiring = json_set(expiring, '$[0].expiresAt', $start)")
    .run({ start: BigInt(monthSpan(monthOf(Date.now())).start) });
  database.close();
}

/** Customers call in turn, so after a month's end each call is its customer's first, and writes three entries. */
async function round(store: Store, turning: boolean, options: Options): Promise<Load> {
  const expiries = () => readSqlite(store.data, "select count(*) from ledger where kind = 'expiry'");
  const before = expiries();
  if (turning) endMonth(store);
  return withServer(startOncegate({ store }), async (server) => {
    await warmUp({ ...server, apiKeys: server.apiKeys.slice(0, 1) }, PRICED_CALLS, options);
    const result = await load(server, PRICED_CALLS, options.seconds);
    const [turned, due] = [expiries() - before, Math.min(result.answers, store.apiKeys.length)];
    if (turning && turned < due - PRICED_CALLS.connections) throw new Error(`Only ${turned} of ${due} months turned`);
    return result;
  });
}

export const monthTurn: Case = {
  name: "month-turn",
  title: "The first calls of a month, with 100,000 customers on an allowance",
  async run(options) {
    const store = await storeOfCustomers();

    const [within, turning]: [Load[], Load[]] = [[], []];
    // All rounds within the month come first, since a turn leaves the customers that it did not reach still to turn.
    for (let i = 0; i < options.rounds; i++) within.push(await round(store, false, options));
    for (let i = 0; i < options.rounds; i++) turning.push(await round(store, true, options));

    const median = (loads: Load[], of: (load: Load) => number) => percentile(loads.map(of), 50);
    const slowest = (loads: Load[]) => Math.max(...loads.map(({ maxMs }) => maxMs));
    const row = (name: string, loads: Load[]) => [
      name,
      figure(median(loads, ({ answers, seconds }) => answers / seconds)),
      figure(median(loads, ({ p99Ms }) => p99Ms)),
      figure(slowest(loads)),
    ];
    return {
      table: [
        [`${figure(CUSTOMERS)} customers`, "Per second", "p99 ms", "Slowest ms"],
        row("At the month's turn", turning),
        row("Within the month", within),
      ],
      verdicts: [atMost("The slowest call at the turn", slowest(turning), 500, " ms")],
    };
  },
};
