import type { Access } from "../../db/connection.ts";
import type { CATALOG } from "./catalog.ts";

/** Each lane has connections of its own, so that nothing in one waits for another. */
export type Lane = keyof typeof CATALOG;

interface LanePlan {
  access: Access;
  /** On SQLite, under the server. Each starts when it is first needed. */
  threads: number;
  /** On PostgreSQL. Each is opened when it is first needed. */
  connections: number;
  /** Its commands may take long, so each runs by itself, and one owner never has every thread or connection. */
  slow: boolean;
}

export const LANES: Record<Lane, LanePlan> = {
  write: { access: "write", threads: 1, connections: 1, slow: false },
  read: { access: "read", threads: 1, connections: 3, slow: false },
  scan: { access: "report", threads: 2, connections: 2, slow: true },
  lookup: { access: "report", threads: 1, connections: 1, slow: true },
  report: { access: "report", threads: 2, connections: 2, slow: true },
};
