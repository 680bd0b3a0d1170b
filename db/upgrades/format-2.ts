import { shortenLedgerHashes, shortenOperationHashes } from "./hashes.ts";
import { monthSpend } from "./month-spend.ts";
import { statements, type Upgrade } from "./steps.ts";
import { trafficPeriods } from "./traffic-periods.ts";

// The generator reads these three lists, so that it does not repeat what the first steps do.
export const RENAMED_TABLES = [["settings", "store_settings"]];
export const RENAMED_COLUMNS = [["customers", "webhook_endpoints", "endpoint_count"]];
export const RETYPED_COLUMNS = [
  ["operations", "scope_hash"],
  ["operations", "once_hash"],
  ["operations", "fingerprint"],
  ["ledger", "fingerprint"],
];

/**
 * A node of 0.1.0 checks the format only when it starts, so these names are changed to stop one that is running. It
 * reads the settings four times a second, and is unhealthy and takes no work while it cannot. And it reads a customer's
 * whole row before it touches anything of that customer's, so no call that it has begun can commit.
 */
const stopEarlierNodes = statements("Closing the store to earlier releases", [
  ...RENAMED_TABLES.map(([from, to]) => `alter table ${from} rename to ${to}`),
  ...RENAMED_COLUMNS.map(([table, from, to]) => `alter table ${table} rename column ${from} to ${to}`),
]);

/** So that erasure finds them. One that has no delivery left is past its retention. */
const eventOwners = statements("Giving webhook events their customers", [
  "update webhook_events set customer_id = d.customer_id from webhook_deliveries d where d.event_id = webhook_events.id",
  "delete from webhook_events where customer_id is null",
]);

/** From the store of 0.1.0. */
export const FORMAT_2: Upgrade = {
  before: [stopEarlierNodes, shortenOperationHashes, shortenLedgerHashes],
  after: [trafficPeriods, monthSpend, eventOwners],
};
