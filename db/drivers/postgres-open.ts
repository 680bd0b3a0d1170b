import pg from "pg";
import { withRemedy } from "./postgres-remedies.ts";
import { type Server, serversOf } from "./postgres-url.ts";

export interface Opened {
  client: pg.Client;
  /** Each transaction may get another session, so nothing may be kept in one: not even a prepared statement. */
  pooled: boolean;
}

// Counts, sums and times all fit a double, and arrive as numbers on SQLite too.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

const FACTS = `select pg_backend_pid() as pid, current_setting('server_encoding') as encoding,
  current_setting('transaction_read_only') = 'on' as "readOnly"`;
const FACTS_MS = 5000;
/** The server has no TLS, or its pg_hba.conf lets this client in only without. */
const TLS_DECLINED = /does not support SSL|pg_hba\.conf/;

/** Connects to the first server in the URL that can keep the tables. If none can, the error says what to change. */
export async function openPrimary(url: string): Promise<Opened> {
  try {
    const failures: unknown[] = [];
    for (const server of serversOf(url)) {
      try {
        return await inspect(await connectTo(server));
      } catch (error) {
        failures.push(error);
      }
    }
    throw failures.at(-1);
  } catch (error) {
    throw withRemedy(error);
  }
}

async function connectTo({ config, tlsOptional }: Server): Promise<pg.Client> {
  if (!tlsOptional) return connect(config);
  return connect({ ...config, ssl: { rejectUnauthorized: false } }).catch((error: Error) => {
    if (!TLS_DECLINED.test(error.message)) throw error;
    return connect({ ...config, ssl: false });
  });
}

async function connect(config: pg.ClientConfig): Promise<pg.Client> {
  const client = new pg.Client({
    fallback_application_name: "oncegate",
    ...config,
    keepAlive: true,
    pipeline: true,
    types,
  });
  // Whatever is waiting on the connection gets the error too.
  client.on("error", () => {});
  return client.connect().catch((error) => {
    client.connection.stream.destroy();
    throw error;
  });
}

/** Every connection is checked, since during a failover the same name may lead to a standby, whose rows are stale. */
async function inspect(client: pg.Client): Promise<Opened> {
  const hangUp = () => client.connection.stream.destroy();
  const silence = setTimeout(hangUp, FACTS_MS);
  try {
    const { rows } = await client.query<{ pid: number; encoding: string; readOnly: boolean }>(FACTS);
    const [facts] = rows;
    if (facts?.encoding !== "UTF8") {
      throw new Error(`its encoding is ${facts?.encoding}. Use a database that was created with ENCODING 'UTF8'`);
    }
    if (facts.readOnly) throw new Error("it is a standby, or set to be read-only. Use the URL of the primary");
    // A pooler has no one session to name when a client connects, so it makes a process ID up.
    return { client, pooled: !("processID" in client) || client.processID !== facts.pid };
  } catch (error) {
    hangUp();
    throw error;
  } finally {
    clearTimeout(silence);
  }
}
