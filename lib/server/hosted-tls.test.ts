import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { makeCertificate, redisUrl, startPostgres } from "../../e2e/support/services.ts";
import { sql, startNode } from "../testing/hosted.ts";

const folder = mkdtempSync(join(tmpdir(), "oncegate-tls-"));
let certificate;
let postgres;

beforeAll(async () => {
  certificate = await makeCertificate(folder, "DNS:localhost");
  postgres = await startPostgres({ certificate, settings: { fsync: "off" } });
});
afterAll(async () => {
  await postgres.discard();
  rmSync(folder, { recursive: true });
});

/** What NODE_EXTRA_CA_CERTS does, which Node reads only at start. */
function trustPrivateCa() {
  const create = tls.createSecureContext;
  const trust = vi.spyOn(tls, "createSecureContext");
  trust.mockImplementation((options) => create({ ...options, ca: readFileSync(certificate.ca) }));
  onTestFinished(() => trust.mockRestore());
}

describe("PostgreSQL with a private CA", () => {
  const start = (host, query) =>
    startNode({
      databaseUrl: `postgres://postgres@${host}:${postgres.port}/postgres?${query.replace("CA", certificate.ca)}`,
    });

  async function encrypted(host, query) {
    const name = crypto.randomUUID();
    await start(host, `${query}&application_name=${name}`);
    const sessions = `pg_stat_ssl join pg_stat_activity using (pid) where application_name = '${name}'`;
    return (await sql(postgres.url, `select distinct ssl from ${sessions}`)).map(({ ssl }) => ssl);
  }

  test.each([
    ["127.0.0.1", "", true],
    ["127.0.0.1", "sslmode=disable", false],
    ["127.0.0.1", "sslmode=no-verify", true],
    ["localhost", "sslmode=require&sslrootcert=CA&channel_binding=prefer", true],
    ["localhost", "sslmode=verify-full&sslrootcert=CA", true],
    ["127.0.0.1", "sslrootcert=CA&uselibpqcompat=true&sslmode=verify-ca", true],
  ])("at %s with '%s' connects, encrypted: %s", async (host, query, expected) => {
    expect(await encrypted(host, query)).toEqual([expected]);
  });

  test.each([
    ["localhost", "sslmode=require", "Add sslrootcert="],
    ["localhost", "sslrootcert=system", "Add sslrootcert="],
    ["127.0.0.1", "sslmode=require&sslrootcert=CA", "uselibpqcompat=true&sslmode=verify-ca"],
  ])("at %s with '%s' is not trusted, and the error says what to add", async (host, query, remedy) => {
    await expect(start(host, query)).rejects.toThrow(remedy);
  });

  test("with sslrootcert=system is trusted once Node trusts the CA", async () => {
    trustPrivateCa();
    expect(await encrypted("localhost", "sslrootcert=system")).toEqual([true]);
  });
});

test("rediss:// names its host, for a server that routes by it", async () => {
  const names = [];
  const files = { cert: readFileSync(certificate.cert), key: readFileSync(certificate.key) };
  const front = tls.createServer(files, (socket) => {
    names.push(socket.servername);
    const redis = connect(Number(new URL(redisUrl()).port), "127.0.0.1");
    socket
      .on("error", () => redis.destroy())
      .pipe(redis)
      .pipe(socket);
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const options = { redisUrl: `rediss://localhost:${front.address().port}` };
  await expect(startNode(options)).rejects.toThrow("NODE_EXTRA_CA_CERTS");

  trustPrivateCa();
  const { counters } = (await startNode(options)).runtime;
  await expect.poll(() => counters.status()).toBe("redis");
  expect(new Set(names)).toEqual(new Set(["localhost"]));
});
