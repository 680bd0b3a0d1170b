import pg from "pg";
import { startGate, temporaryFolder } from "./gate.ts";

export const SHOP = {
  plans: { free: { pools: { standard: { limit: 1000 } } } },
  routes: { "POST /orders": { price: 1, handler: () => ({ status: 201, body: {} }) } },
};

/** A node on the given database or Redis. */
export const startNode = (options, config = SHOP) => startGate(config, { data: temporaryFolder(), ...options });

/** Runs a statement on a connection of its own, and returns its rows. */
export async function sql(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}
