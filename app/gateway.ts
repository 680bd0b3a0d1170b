import { createGateway, type Gateway } from "oncegate";
import config from "@/oncegate.config.ts";

// Next loads this module while it builds, and again at each edit, so the one gateway lives on `globalThis`.
const shared = globalThis as { oncegateGateway?: Gateway };

/** The gateway under `next dev` and `next start`. The production server has its own, and answers before Next does. */
export function gateway(): Gateway {
  shared.oncegateGateway ??= createGateway(config);
  return shared.oncegateGateway;
}
