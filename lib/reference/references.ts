import { setTimeout as sleep } from "node:timers/promises";
import { fromFetch } from "../base/http/fetch.ts";
import type { Incoming } from "../base/http/message.ts";
import { OPS_PATH } from "../base/http/paths.ts";
import { publicOrigin, requestOrigin } from "../base/http/peer.ts";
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
  /** Undefined if there is no such API. The ops API is `ops`. */
  describe(name: string, peer: Peer): Promise<Reference | undefined>;
  openApi(name: string, peer: Peer): Promise<Record<string, unknown> | undefined>;
  /** Answers `/reference/<api>/openapi.json`, and `/reference/<api>` with a plain page. */
  fetch(request: Request): Promise<Response>;
}

const STORE_PATIENCE_MS = 1000;
const PAGE_HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};

export function createReferences(runtime: Runtime): References {
  async function describe(name: string, peer: Peer) {
    const { config } = runtime;
    if (name === "ops") return describeOps(requestOrigin(peer, config));
    const api = config.apis.find((api) => api.name === name);
    return api && describeApi(api, publicOrigin(peer, config), await planEdits());
  }

  /** Errors link here while the store is down too, and then the config's limits have to do. */
  function planEdits(): Promise<PlanEdit[]> {
    const asked = runtime.directory.planEdits();
    return Promise.race([asked.catch(() => []), sleep(STORE_PATIENCE_MS, [], { ref: false })]);
  }

  return {
    describe,
    async list() {
      const { config, settings } = runtime;
      const listed = config.apis.map(({ name, mount }) => ({ name, title: `${name} API`, path: mount || "/" }));
      const ops = { name: "ops", title: "Ops API, for operators", path: `${OPS_PATH}/v1` };
      return settings.separateAdmin ? listed : [...listed, ops];
    },
    async openApi(name, peer) {
      const reference = await describe(name, peer);
      return reference && toOpenApi(reference);
    },
    async fetch(request) {
      const [, name, asJson] = /^\/reference\/([^/]+)(\/openapi\.json)?\/?$/.exec(new URL(request.url).pathname) ?? [];
      const reference = name && (await describe(name, fromFetch(request)));
      if (!reference) return new Response("No API has its reference at this address.\n", { status: 404 });
      // The document is public, and viewers on other origins load it.
      if (asJson) return Response.json(toOpenApi(reference), { headers: { "access-control-allow-origin": "*" } });
      return new Response(plainPage(reference), { headers: PAGE_HEADERS });
    },
  };
}
