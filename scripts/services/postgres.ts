import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chown, mkdtemp, readFile, realpath, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { ensureProgram, isRoot, type Program, versionedFolders } from "./programs.ts";
import { type Service, startService } from "./service.ts";

const execute = promisify(execFile);

export const POSTGRES: Program = {
  title: "PostgreSQL",
  names: ["postgres"],
  get folders() {
    return versionedFolders("/usr/lib/postgresql");
  },
  debian: "postgresql",
  conda: "postgresql",
};

export interface PostgresOptions {
  /** Server settings, such as `{ fsync: "off" }`. Durability is PostgreSQL's default unless they change it. */
  settings?: Record<string, string>;
  /** The URL of a server to follow as a standby, in place of a new cluster. */
  standbyOf?: string;
  /** Turns TLS on with these files. */
  certificate?: { cert: string; key: string };
}

/** What `pg_dump` writes for a database. */
export async function dumpDatabase(url: string): Promise<string> {
  const tool = join(dirname(await realpath(await ensureProgram(POSTGRES))), "pg_dump");
  return (await execute(tool, ["--dbname", url], { maxBuffer: 2 ** 28 })).stdout;
}

/** Starts a new cluster. The service's URL names its empty database `postgres`. */
export async function startPostgres({ settings, standbyOf, certificate }: PostgresOptions = {}): Promise<Service> {
  const command = await realpath(await ensureProgram(POSTGRES));
  const { folder, user } = await unprivilegedFolder("postgres");
  const run = (tool: string, ...args: string[]) =>
    execute(join(dirname(command), tool), [...args, "--no-sync", "-D", folder], { cwd: folder, ...user });

  if (standbyOf) await run("pg_basebackup", "--dbname", standbyOf, "--write-recovery-conf", "--checkpoint=fast");
  else await run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C");
  for (const [name, file] of certificate
    ? Object.entries({ "server.crt": certificate.cert, "server.key": certificate.key })
    : []) {
    await writeFile(join(folder, name), await readFile(file), { mode: 0o600 });
    if (user) await chown(join(folder, name), user.uid, user.gid);
  }

  const all = {
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    max_connections: "300",
    ssl: certificate ? "on" : "off",
    ...settings,
  };
  return startService({
    command,
    args: (port) => ["-D", folder, "-p", String(port), ...Object.entries(all).map((pair) => `--${pair.join("=")}`)],
    url: (port) => `postgres://postgres@127.0.0.1:${port}/postgres`,
    folder,
    options: user,
    ready: /ready to accept (read.only )?connections/,
    stopSignal: "SIGINT",
  });
}

/** Creates an empty database on the server at `serverUrl`, and returns its URL. */
export async function createDatabaseOn(serverUrl: string): Promise<string> {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const client = new pg.Client(serverUrl);
  await client.connect();
  try {
    // Hosted databases sort text by language, not by byte as SQLite does. Tests should meet that difference.
    const { rowCount } = await client.query(
      "select from pg_collation where collname = 'en-US-x-icu' and current_setting('server_version_num')::int >= 150000",
    );
    const collation = rowCount ? "locale_provider icu icu_locale 'en-US'" : "";
    await client.query(`create database ${name} template template0 ${collation}`);
  } finally {
    await client.end();
  }
  return new URL(`/${name}`, serverUrl).href;
}

/** PostgreSQL and PgBouncer refuse to run as root, and root's own temporary folder may be closed to other users. */
export async function unprivilegedFolder(name: string) {
  const user = isRoot ? await nobody() : undefined;
  const folder = await mkdtemp(join(user ? "/tmp" : tmpdir(), `oncegate-${name}-`));
  if (user) await chown(folder, user.uid, user.gid);
  return { folder, user };
}

async function nobody(): Promise<{ uid: number; gid: number }> {
  const id = async (flag: string) => Number((await execute("id", [flag, "nobody"])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}
