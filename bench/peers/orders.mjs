// The parts of the work that don't depend on a framework. The harness passes settings in the environment.
import { hash } from "node:crypto";
import Database from "better-sqlite3";
import pg from "pg";
import { PEER_API_KEY } from "../work.mjs";

const customers = new Map([[hash("sha256", `Bearer ${PEER_API_KEY}`), "cus_1"]]);

/** @param {string | undefined} authorization */
export function authenticate(authorization = "") {
  return customers.get(hash("sha256", authorization));
}

/** @typedef {{ status: number, body: string }} Answer */

const CREATE_TABLE = "create table orders (id text primary key, customer text not null, value text not null)";
const COUNT = "select cast(count(*) as integer) as count from orders";

/** @typedef {{ insert(row: string[]): unknown, count(): Promise<number> }} Table */

/**
 * @param {string} file
 * @returns {Table}
 */
function sqliteTable(file) {
  const database = new Database(file);
  database.exec(`pragma journal_mode = WAL; pragma synchronous = FULL; ${CREATE_TABLE}`);
  const insert = database.prepare("insert into orders values (?, ?, ?)");
  return { insert: (row) => insert.run(row), count: async () => Number(database.prepare(COUNT).pluck().get()) };
}

/**
 * @param {string} connectionString
 * @returns {Promise<Table>}
 */
async function postgresTable(connectionString) {
  const pool = new pg.Pool({ connectionString, max: 20 });
  await pool.query(CREATE_TABLE);
  return {
    insert: (values) => pool.query({ name: "insert", text: "insert into orders values ($1, $2, $3)", values }),
    count: async () => (await pool.query(COUNT)).rows[0].count,
  };
}

const { DATABASE_URL, SQLITE_FILE = ":memory:" } = process.env;
export const orders = DATABASE_URL ? await postgresTable(DATABASE_URL) : sqliteTable(SQLITE_FILE);
let sequence = 0;

/**
 * @param {string} customer
 * @param {object} order
 * @returns {Promise<Answer>}
 */
export async function createOrder(customer, order) {
  // IDs that sort by time, like Oncegate's, keep inserts at the end of the index.
  const id = `ord_${String(sequence++).padStart(26, "0")}`;
  await orders.insert([id, customer, JSON.stringify(order)]);
  return { status: 201, body: JSON.stringify({ id, status: "created" }) };
}
