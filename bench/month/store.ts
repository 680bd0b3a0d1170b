import Database from "better-sqlite3";
import { TRAFFIC_PERIODS } from "../../db/tables/log.ts";
import { LATENCY_BOUNDS_MS } from "../../db/vocabulary.ts";
import { sumOf } from "../../lib/base/util/group.ts";
import { DAY, HOUR, monthOf } from "../../lib/base/util/time.ts";
import { say } from "../../scripts/setup/shell.mjs";
import { figure } from "../report.ts";
import { sqliteFile } from "../servers/oncegate.ts";
import { type Account, copier } from "./copies.ts";
import { takeSamples } from "./samples.ts";

export const CUSTOMERS = 1000;
/** Just inside the log's retention, so that nothing is pruned while it is read. */
const SPAN_MS = 30 * DAY - 2 * HOUR;

/** Picks from items at random, each as often as its weight says. */
function pickerOf<Item>(items: Item[], weightOf: (item: Item, place: number) => number): () => Item {
  const weights = items.map(weightOf);
  const scale = 200_000 / sumOf(weights, (weight) => weight);
  const lots = items.flatMap((item, i) => Array<Item>(Math.ceil((weights[i] ?? 0) * scale)).fill(item));
  return () => lots[Math.floor(Math.random() * lots.length)] as Item;
}

/**
 * Fills a folder with 30 days of calls, as copies of real ones. Customers differ in size as they do in life: the
 * second has half the calls of the first, the third a third, and so on.
 */
export async function fillMonth(data: string, requests: number): Promise<void> {
  const now = Date.now();
  const open = () => new Database(sqliteFile(data));
  const began = now - SPAN_MS;
  const { samples, owners } = await takeSamples(data, began, CUSTOMERS, open);

  const database = open();
  for (const pragma of ["journal_mode = off", "synchronous = off", "cache_size = -1000000"]) database.pragma(pragma);
  database.exec("begin");
  const books = database.prepare<[string], Account>("select balance, entries from customers where id = ?");
  const accounts = owners.map((owner) => ({ ...(books.get(owner[0]) as Account), owner }));
  const taken = { at: began, owner: (accounts[0] as Account).owner };
  const kinds = samples.map((sample) => ({
    weight: sample.weight,
    requests: sample.rows.filter(([table]) => table === "requests").length,
    copy: copier(database, sample, taken, now),
  }));
  const [pickKind, pickAccount] = [pickerOf(kinds, ({ weight }) => weight), pickerOf(accounts, (_, i) => 1 / (i + 1))];

  for (let made = 0, told = 0; made < requests; ) {
    const kind = pickKind();
    kind.copy(began + 1 + Math.floor((SPAN_MS * made) / requests), pickAccount());
    made += kind.requests;
    if (made < told + requests / 4) continue;
    told = made;
    say(`  filling a month: ${figure(made)} of ${figure(requests)}`);
  }
  sumAgain(database, accounts, now);
  database.exec("commit");
  database.close();
}

/** Makes every rollup, total and balance agree with the rows. */
function sumAgain(database: Database.Database, accounts: Account[], now: number): void {
  const bounds = LATENCY_BOUNDS_MS.map((bound) => `when duration_ms <= ${bound} then ${bound}`).join(" ");
  const dated = (format: string) => `strftime('${format}', created_at / 1000, 'unixepoch')`;
  const sums = {
    traffic: `select at - at % 60000, '', api, route, outcome, status, case ${bounds} end,
      count(*), sum(duration_ms), sum(price), 0 from requests group by 1, 3, 4, 5, 6, 7`,
    usage: `select at - at % 60000, '', customer_id, api_key_id, pool,
      sum(outcome <> 'rate_limited'), sum(outcome = 'rate_limited'), 0
      from requests where pool is not null group by 1, 3, 4, 5`,
    monthly_totals: `select ${dated("%Y-%m")}, customer_id, route, count(*), -sum(amount), 0, 0
      from ledger where kind = 'charge' group by 1, 2, 3`,
    meter_totals: `select customer_id, ${dated("%Y-%m-%d")}, route, metering ->> 'label', used.key, count(*),
      sum(used.value), sum(used.value * (metering -> 'rates' ->> used.key))
      from ledger, json_each(metering, '$.usage') used where metering is not null group by 2, 1, 3, 4, 5`,
  };
  for (const [table, select] of Object.entries(sums))
    database.exec(`delete from ${table}; insert into ${table} ${select}`);
  database.exec("delete from traffic_hours; delete from traffic_days");
  for (const { table, ms } of TRAFFIC_PERIODS.slice(0, -1)) {
    database.exec(`insert into ${table.replace(/[A-Z]/, "_$&")}
      select minute - minute % ${ms}, '', api, route, outcome, status, latency_bound_ms,
        sum(calls), sum(duration_ms), sum(price), 0 from traffic group by 1, 3, 4, 5, 6, 7`);
  }

  const close = database.prepare(`update customers set balance = $balance, entries = $entries, books_at = $now,
    reserved = (select coalesce(sum(reserved), 0) from operations where customer_id = $id),
    spent = (select coalesce(sum(charged), 0) from monthly_totals where month = $month and customer_id = $id)
    where id = $id`);
  for (const { owner, balance, entries } of accounts)
    close.run({ id: owner[0], balance, entries, now, month: monthOf(now) });
  database.prepare("update api_keys set last_used_at = ?").run(now);
}
