import { setTimeout as sleep } from "node:timers/promises";
import { client, type Gateway } from "./client.ts";
import type { Member } from "./history.ts";

/** A multiple of every habit's period, so that each shows its fault on its next turn. */
const ALL_PERIODS = 120;

/** Sets the customers calling, from where their history ended, until the gateway's signal. */
export function startTraffic(gateway: Gateway, members: Member[], onError: (error: unknown) => void): void {
  const pause = (ms: number) => sleep(ms, undefined, { ref: false });
  const { signal } = gateway;
  async function keepCalling({ customer: { api, habit, everySeconds }, secret, turns }: Member) {
    const call = client(gateway, `/api/${api}`, secret);
    for (let n = Math.ceil(turns / ALL_PERIODS) * ALL_PERIODS; !signal.aborted; n++) {
      await habit({ call, n, pause }).catch((error) => signal.aborted || onError(error));
      await pause(everySeconds * 1000 * (0.5 + Math.random()));
    }
  }
  for (const member of members) void keepCalling(member);
}
