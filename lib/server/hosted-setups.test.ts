import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase, startPgBouncer, startRedis } from "../../e2e/support/services.ts";
import { sql, startNode } from "../testing/hosted.ts";
import { tally, times } from "../testing/http.ts";

const unique = (prefix) => prefix + randomUUID().replaceAll("-", "");

const often = (usual, ...others) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 2 }, { arbitrary: fc.constantFrom(...others), weight: 1 });

const setups = fc.record({
  encoding: often("UTF8", "LATIN1", "SQL_ASCII"),
  readOnly: often(false, true),
  neighbour: often("none", "in the same schema", "in another schema"),
  role: often("owner", "rows only", "rows only, before the first start", "no rights to the ledger"),
  pooled: fc.boolean(),
  redisUser: often("default", "noscripts", "nobody"),
});

/** What the refusal may tell the operator to change: one for each thing that is wrong. */
const remedies = ({ encoding, readOnly, neighbour, role, redisUser }) =>
  [
    encoding !== "UTF8" && "ENCODING 'UTF8'",
    readOnly && "Use the URL of the primary",
    neighbour === "in the same schema" && "search_path",
    role === "rows only, before the first start" && "Start once as the tables' owner",
    role === "no rights to the ledger" && "permission denied for table ledger. Grant",
    redisUser === "noscripts" && "Allow this user EVAL",
    redisUser === "nobody" && "right user and password",
  ].filter(Boolean);

/** Returns the URL that the node is given. */
async function prepare(server, { encoding, readOnly, neighbour, role, pooled }) {
  const [name, user] = [unique("db_"), unique("role_")];
  await sql(server, `create database ${name} template template0 encoding '${encoding}'`);
  const url = new URL(`/${name}`, server);
  const run = (text) => sql(url.href, text);
  const schema = neighbour === "in another schema" ? "gate" : "public";
  if (neighbour !== "none") await run("create table customers (email text)");
  await run(`create schema gate; alter database ${name} set search_path = ${schema}, public`);

  if (role !== "owner" && role !== "rows only, before the first start") {
    const node = await startNode({ databaseUrl: url.href }).catch(() => null);
    await node?.close();
    if (!node) return url.href;
  }
  if (role !== "owner") {
    await run(`create role ${user} login; revoke create on schema public from public; grant usage on schema gate to ${user};
      grant select, insert, update, delete on all tables in schema ${schema} to ${user}`);
  }
  if (role === "no rights to the ledger") await run(`revoke insert on ledger from ${user}`);
  if (readOnly) await run(`alter database ${name} set default_transaction_read_only = on`);
  if (role !== "owner") url.username = user;
  if (!pooled) return url.href;
  const bouncer = await startPgBouncer(url.href, { server_round_robin: "1" });
  onTestFinished(bouncer.discard);
  return bouncer.url;
}

const FINE = {
  encoding: "UTF8",
  readOnly: false,
  neighbour: "none",
  role: "owner",
  pooled: false,
  redisUser: "default",
};
const EACH_ALONE = [
  { encoding: "LATIN1" },
  { neighbour: "in the same schema" },
  { neighbour: "in another schema", role: "rows only", pooled: true },
  { role: "rows only, before the first start" },
  { role: "no rights to the ledger" },
  { redisUser: "noscripts" },
];

test("a set-up is either refused at start with what to change, or serves every call", {
  timeout: 120_000,
}, async () => {
  const [server, redis] = await Promise.all([createDatabase(), startRedis()]);
  onTestFinished(redis.discard);
  const admin = new Redis(redis.url);
  await admin.acl("SETUSER", "noscripts", "on", ">pw", "~*", "+@all", "-@scripting");
  admin.disconnect();

  const property = fc.asyncProperty(setups, async (setup) => {
    const redisUrl = setup.redisUser === "default" ? redis.url : redis.url.replace("//", `//${setup.redisUser}:pw@`);
    const gate = await startNode({ databaseUrl: await prepare(server, setup), redisUrl }).catch(
      (error) => error.message,
    );
    const expected = remedies(setup);
    if (typeof gate === "string") {
      expect(
        expected.filter((remedy) => gate.includes(remedy)),
        gate,
      ).not.toEqual([]);
      return;
    }
    expect(expected).toEqual([]);
    const { call, row } = await gate.customer({ name: "• 顧客", balance: 10 });
    expect(tally(await times(8, (i) => call("POST /orders", { key: `k${i}` })))).toEqual({ 201: 8 });
    expect(await row()).toMatchObject({ name: "• 顧客", balance: 2 });
    await gate.close();
  });
  const examples = EACH_ALONE.map((change) => [{ ...FINE, ...change }]);
  await fc.assert(property, { seed: 14, numRuns: 16, examples, endOnFailure: true });
});
