import { createGateway, type Gateway } from "oncegate";
import config from "@/oncegate.config.ts";

// Next loads this module while it builds, and again at each edit, so the one gateway lives on `globalThis`.
const shared = globalThis as { oncegateGateway?: Gateway };

/** Serves the APIs under `next dev` and `next start`. The production server answers them before Next sees them. */
function handler(request: Request): Promise<Response> {
  shared.oncegateGateway ??= createGateway(config);
  return shared.oncegateGateway.fetch(request);
}

export {
  handler as DELETE,
  handler as GET,
  handler as HEAD,
  handler as OPTIONS,
  handler as PATCH,
  handler as POST,
  handler as PUT,
};
