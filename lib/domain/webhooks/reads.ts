import {
  dueDeliveriesOfEndpoint,
  endpointsOfCustomer,
  endpointsWithDueDeliveries,
} from "../../../db/queries/webhooks.ts";
import type { Queries } from "../../../db/session.ts";
import { type Turn, takeTurns } from "../../base/util/turns.ts";
import { KIB } from "../../base/util/units.ts";

/** The most that one node sends to an endpoint at once, so that a receiver that hangs leaves room for the others. */
const PER_ENDPOINT = 8;
/** A larger event goes only to an endpoint that is idle, which bounds the memory that such a receiver can tie up. */
const LARGE_BYTES = 128 * KIB;

export const getEndpoints = async (q: Queries, { customerId, before }: { customerId: string; before?: string }) =>
  (await endpointsOfCustomer(q, customerId)).filter(({ id }) => before === undefined || id < before);

export const getEvent = (q: Queries, { eventId }: { customerId: string; eventId: string }) =>
  q.webhookEvents.get(eventId);

export const dueDeliveries = (q: Queries, turn: Turn) =>
  takeTurns(turn, {
    owners: (after, limit) => endpointsWithDueDeliveries(q, { ...turn, after, limit }),
    async due(endpointId, limit) {
      const sending = turn.busy[endpointId] ?? 0;
      const due = await dueDeliveriesOfEndpoint(q, {
        ...turn,
        endpointId,
        limit: Math.min(limit, PER_ENDPOINT - sending),
      });
      const blocked = due.findIndex(({ bytes }, place) => bytes > LARGE_BYTES && sending + place > 0);
      return blocked < 0 ? due : due.slice(0, blocked);
    },
  });
