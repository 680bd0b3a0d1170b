// `npx jiti e2e/upgrade/make-fixtures.ts FOLDER`, where FOLDER is a built checkout of 0.1.0 (commit 681cfcb).
// It runs that release's server on each database, calls it, kills it, and keeps what it had stored in ./fixtures.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { createDatabase, startPostgres } from "../support/services.ts";
import { SUCCEEDED } from "./calls.ts";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));
const { launchServer } = await import(resolve(process.argv[2], "e2e/support/server.ts"));
const receiver = createServer((_, response) => response.writeHead(503).end());
await once(receiver.listen(0, "127.0.0.1"), "listening");

async function fill({ env, args }) {
  const server = await launchServer({ config: here("config.mjs"), env: { MAKING_FIXTURES: "1", ...env }, args });
  const { id: customerId, secret, call } = await server.customer({ credits: 100 });
  const url = `http://127.0.0.1:${receiver.address().port}/`;
  await call("POST /webhooks", { key: "hook", body: { url, events: ["job.completed"] } });

  const answers = {};
  for (const [key, [line, options]] of Object.entries(SUCCEEDED))
    answers[key] = (await call(line, { key, ...options })).text;
  await call("POST /orders", { key: "json", body: { item: "another" } });
  const { order } = JSON.parse(answers.form);
  await server.ops(`POST /operations/${order}/refund`, { body: { note: "Goodwill" } });
  await call("POST /timeouts", { key: "held", body: {} });
  call("POST /crashes", { key: "running", body: {} }).catch(() => {});
  const jobs = {};
  for (const then of ["finish", "fail", "hang"])
    jobs[then] = (await call("POST /reports", { key: then, body: { name: then, then } })).json.job_id;

  // Time for the jobs to start, the delivery to fail and the log to be written.
  await sleep(3000);
  await server.stop("SIGKILL");
  return { server, facts: { at: new Date().toISOString(), customerId, secret, jobs, answers } };
}

function keep(database, facts, store) {
  mkdirSync(here("fixtures"), { recursive: true });
  writeFileSync(here(`fixtures/${database}.json.gz`), gzipSync(JSON.stringify(facts)));
  writeFileSync(here(`fixtures/${database === "sqlite" ? "sqlite.db" : "postgres.sql"}.gz`), gzipSync(store));
}

const onSqlite = await fill({});
const file = new Sqlite(join(onSqlite.server.data, "oncegate.db"));
keep("sqlite", onSqlite.facts, file.serialize());
file.close();
await onSqlite.server.close();

const postgres = await startPostgres();
const url = await createDatabase(postgres.url);
const onPostgres = await fill({ env: { DATABASE_URL: url }, args: ["--single-node"] });
const dump = execFileSync("pg_dump", ["--inserts", "--no-owner", "--no-privileges", url], { encoding: "utf8" });
// Lines that begin with a backslash are for psql alone.
keep("postgres", onPostgres.facts, dump.replace(/^\\.*\n/gm, ""));
await onPostgres.server.close();
await postgres.discard();
receiver.close();
