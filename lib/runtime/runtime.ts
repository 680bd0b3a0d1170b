import type { Logger } from "pino";
import type { Location } from "../../db/connection.ts";
import type { Api } from "../base/config/api.ts";
import type { Config } from "../base/config/resolve.ts";
import type { Counters } from "../base/limits/types.ts";
import type { Loop } from "../base/loop.ts";
import type { Clock } from "../base/util/time.ts";
import type { Store } from "../store/store.ts";
import type { Attempt } from "./attempt.ts";
import type { Attention } from "./attention.ts";
import type { BodyThread } from "./body-thread.ts";
import type { Directory } from "./directory.ts";
import type { Identify } from "./identity.ts";
import type { RequestLog } from "./log/request-log.ts";
import type { TrafficTotals } from "./log/totals.ts";
import type { Settings } from "./options.ts";
import type { RecentCalls } from "./recent-calls.ts";
import type { Router } from "./router/router.ts";
import type { Shares } from "./shares/shares.ts";
import type { Upstream } from "./upstream/upstream.ts";

/** An API ready to serve. Its routes include its builtins. */
export interface HostedApi extends Api {
  /** False only for `nowhere`. */
  mounted: boolean;
  router: Router;
  backend: Upstream | null;
  identify: Identify | null;
  /** In lower case. Null if `authenticate` is a function, which may read any. */
  credentialHeaders: string[] | null;
  /** The same, as the value of a `Vary`. */
  varies: string | null;
}

/** All that a config decides, ready to serve. */
export interface HostedConfig extends Config {
  /** In the config's order. */
  apis: HostedApi[];
  /** Stands in for an API at paths under no mount, so that their 404s get a request ID and a log row too. */
  nowhere: HostedApi;
  loadedAt: number;
  /** Under this config or an earlier one, whose calls may still be running. */
  longestWorkMs: number;
}

/** All that one node is made of. */
export interface Runtime extends NodeParts {
  /**
   * Replaced whole, and never changed. A call takes it when it starts, and background work reads it on each pass, so
   * nothing may keep a copy from start-up.
   */
  config: HostedConfig;
}

/** What lives as long as the node, whatever its config. */
export interface NodeParts {
  settings: Settings;
  location: Location;
  /** This process, in rollups and in jobs' attempts. */
  node: string;
  startedAt: number;
  clock: Clock;
  logger: Logger;
  store: Store;
  counters: Counters;
  directory: Directory;
  log: RequestLog;
  attention: Attention;
  totals: TrafficTotals;
  shares: Shares;
  bodyThread: BodyThread;
  loop: Loop;
  /** The work that is running here, or waiting to be settled. */
  attempts: Set<Attempt>;
  recentCalls: RecentCalls;
  /** Each refuses a call that is waiting, and has not claimed yet. */
  onStop: Set<() => void>;
  /** No new work starts. */
  stopping: boolean;
  closed: boolean;
}
