import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fromFetch } from "../base/http/fetch.ts";
import type { Incoming } from "../base/http/message.ts";
import { OPS_PATH } from "../base/http/paths.ts";
import { publicOrigin, requestOrigin } from "../base/http/peer.ts";
import { packagePath } from "../base/util/package.ts";
import type { PlanEdit } from "../domain/customers/caller.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { describeApi } from "./api.ts";
import { toOpenApi } from "./openapi/document.ts";
import { describeOps } from "./ops.ts";
import { plainPage } from "./plain-page.ts";
import type { Listed, Reference } from "./types.ts";

type Peer = Pick<Incoming, "headers" | "address" | "secure">;

export interface References {
  list(): Promise<Listed[]>;
  /** Undefined if there is no such API, or the config turns the pages off. The ops API is `ops`. */
  describe(name: string, peer: Peer): Promise<Reference | undefined>;
  openApi(name: string, peer: Peer): Promise<Record<string, unknown> | undefined>;
  /** Answers `/reference/<api>/openapi.json` and `client.mjs`, and `/reference/<api>` with a plain page. */
  fetch(request: Request): Promise<Response>;
}

const STORE_PATIENCE_MS = 1000;
const CLIENT_HEADERS = { "content-type": "text/javascript; charset=utf-8", "access-control-allow-origin": "*" };
const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};

/** Where customers call. An operator may be reading this on the admin port, which takes none of their calls. */
function customerOrigin({ config, settings: { ports } }: Runtime, peer: Peer): string {
  const origin = new URL(publicOrigin(peer, config));
  if (!config.publicUrl && ports?.admin && origin.port === ports.admin) origin.port = ports.customers;
  return config.publicUrl ?? origin.origin;
}

export function createReferences(runtime: Runtime): References {
  async function describe(name: string, peer: Peer) {
    const { config } = runtime;
    if (name === "ops") return describeOps(requestOrigin(peer, config));
    const api = config.apis.find((api) => api.name === name);
    return api && describeApi(api, customerOrigin(runtime, peer), await planEdits());
  }

  /** Errors link here while the store is down too, and then the config's limits have to do. */
  function planEdits(): Promise<PlanEdit[]> {
    const asked = runtime.directory.planEdits();
    return Promise.race([asked.catch(() => []), sleep(STORE_PATIENCE_MS, [], { ref: false })]);
  }

  return {
    describe: async (name, peer) => (runtime.config.reference ? describe(name, peer) : undefined),
    async list() {
      const { config, settings } = runtime;
      if (!config.reference) return [];
      const listed = config.apis.map(({ name, mount }) => ({ name, title: `${name} API`, path: mount || "/" }));
      const ops = { name: "ops", title: "Ops API, for operators", path: `${OPS_PATH}/v1` };
      return settings.separateAdmin ? listed : [...listed, ops];
    },
    async openApi(name, peer) {
      const reference = await describe(name, peer);
      return reference && toOpenApi(reference);
    },
    async fetch(request) {
      const [, name, file] =
        /^\/reference\/([^/]+)(?:\/(openapi\.json|client\.mjs))?\/?$/.exec(new URL(request.url).pathname) ?? [];
      const reference = name && (await describe(name, fromFetch(request)));
      if (!reference) return new Response("No API has its reference at this address.\n", { status: 404 });
      // The document is public, and viewers on other origins load it.
      if (file === "client.mjs")
        return new Response(await readFile(packagePath("dist", "client.js")), { headers: CLIENT_HEADERS });
      if (file) return Response.json(toOpenApi(reference), { headers: { "access-control-allow-origin": "*" } });
      return new Response(plainPage(reference), { headers: PAGE_HEADERS });
    },
  };
}
