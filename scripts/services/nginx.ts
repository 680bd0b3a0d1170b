import { writeFileSync } from "node:fs";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureProgram, isRoot, type Program } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export const NGINX: Program = {
  title: "nginx",
  names: ["nginx"],
  folders: ["/usr/sbin"],
  debian: "nginx",
  conda: "nginx",
};

export interface NginxOptions {
  /** The inside of the `server` block, less `listen`. A `root .` is the service's own folder. */
  server: string;
  /** More for the `http` block, such as an `upstream` or a `proxy_cache_path cache keys_zone=answers:1m;`. */
  http?: string;
  /** By name, written into the folder. */
  files?: Record<string, string | Uint8Array>;
}

/** Starts an nginx that keeps all of its files in a temporary folder. */
export async function startNginx({ server, http = "", files = {} }: NginxOptions): Promise<Service> {
  const folder = await mkdtemp(join(tmpdir(), "oncegate-nginx-"));
  await Promise.all(Object.entries(files).map(([name, content]) => writeFile(join(folder, name), content)));
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  // Started by root, the workers would otherwise run as a user who cannot open the folder.
  const config = (port: number) => `
    ${isRoot ? "user root;" : ""} daemon off; pid nginx.pid; error_log stderr notice;
    events {}
    http { access_log off; ${temporary.join(" ")} ${http} server { listen 127.0.0.1:${port}; ${server} } }`;

  return startService({
    command: await ensureProgram(NGINX),
    args(port) {
      writeFileSync(join(folder, "nginx.conf"), config(port));
      return ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
    },
    url: (port) => `http://127.0.0.1:${port}`,
    folder,
    ready: /start worker process \d+/,
    stopSignal: "SIGTERM",
  });
}
