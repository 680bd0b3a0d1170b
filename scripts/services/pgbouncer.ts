import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { unprivilegedFolder } from "./postgres.ts";
import { ensureProgram, type Program } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export const PGBOUNCER: Program = {
  title: "PgBouncer",
  names: ["pgbouncer"],
  folders: ["/usr/sbin"],
  debian: "pgbouncer",
  conda: "pgbouncer",
};

/** Starts a PgBouncer in front of a database's server. The service's URL names the same database, through it. */
export async function startPgBouncer(databaseUrl: string, settings: Record<string, string> = {}): Promise<Service> {
  const command = await ensureProgram(PGBOUNCER);
  const { folder, user } = await unprivilegedFolder("pgbouncer");
  const server = new URL(databaseUrl);
  const all = {
    listen_addr: "127.0.0.1",
    unix_socket_dir: "",
    auth_type: "any",
    pool_mode: "transaction",
    ...settings,
  };

  return startService({
    command,
    args(port) {
      const file = join(folder, "pgbouncer.ini");
      const lines = Object.entries({ ...all, listen_port: port }).map((pair) => pair.join(" = "));
      const databases = `* = host=${server.hostname} port=${server.port} user=${server.username}`;
      writeFileSync(file, ["[databases]", databases, "[pgbouncer]", ...lines, ""].join("\n"), { mode: 0o644 });
      return [file];
    },
    url: (port) => `postgres://${server.username}@127.0.0.1:${port}${server.pathname}`,
    folder,
    options: user,
    ready: /process up/,
    stopSignal: "SIGTERM",
  });
}
