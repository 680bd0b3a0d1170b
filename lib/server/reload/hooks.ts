// Node keeps an ES module for good, by its URL. These hooks, which Node runs on a thread of its own, give the config's
// files a new URL for each reload, and tell the server which files they are.
import type { InitializeHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import type { MessagePort } from "node:worker_threads";
import { isOwnFile } from "./own-files.ts";

export interface HookData {
  /** One number, in shared memory: how many reloads have begun. */
  reloads: Int32Array;
  /** Gets the path of each file. */
  port: MessagePort;
  dist: string;
}

const PARAMETER = "oncegate-reload";
let data: HookData;

export const initialize: InitializeHook<HookData> = (given) => {
  data = given;
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  if (!isOwn(resolved.url)) return resolved;
  data.port.postMessage(fileURLToPath(resolved.url));

  // A handler that imports a file late gets the copy that belongs to its own config.
  const { parentURL = "" } = context;
  const reload = isOwn(parentURL) ? new URL(parentURL).searchParams.get(PARAMETER) : Atomics.load(data.reloads, 0);
  if (!reload) return resolved;
  const url = new URL(resolved.url);
  url.searchParams.set(PARAMETER, String(reload));
  return { ...resolved, url: url.href };
};

const isOwn = (url: string) => url.startsWith("file:") && isOwnFile(fileURLToPath(url), data.dist);
