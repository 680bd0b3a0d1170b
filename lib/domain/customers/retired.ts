import { customerByExternalId } from "../../../db/queries/customers.ts";
import { hasRetired, insertRetired } from "../../../db/queries/retired-external-ids.ts";
import type { Queries } from "../../../db/session.ts";
import { sha256 } from "../../base/util/hash.ts";

const hashOf = (api: string, externalId: string) => sha256(`${api}\n${externalId}`);

/**
 * Remembers an external ID that no longer names its customer. The credentials behind it may still be valid, and would
 * otherwise get a fresh customer with a fresh starting balance.
 */
export async function retireExternalId(q: Queries, api: string, externalId: string): Promise<void> {
  await insertRetired(q, hashOf(api, externalId));
}

/** Whether an external ID was retired, and no operator has given it to a customer since. */
export const isClosedAccount = async (q: Queries, { api, externalId }: { api: string; externalId: string }) =>
  (await hasRetired(q, hashOf(api, externalId))) && !(await customerByExternalId(q, api, externalId));
