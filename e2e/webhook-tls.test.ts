import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../lib/testing/gate.ts";
import { makeCertificate } from "../scripts/services/certificates.ts";
import { startServer } from "./support/test-server.ts";

const config = `export default {
  apis: [{ name: "default", mount: "/", routes: { "POST /reports": { job: { type: "report", backoff: [] }, handler: () => ({ body: {} }) } } }],
  webhooks: { allowHosts: ["localhost", "127.0.0.1"], backoff: [] },
};`;

/** A receiver for the name `localhost`, with a certificate from a CA of its own. */
async function startReceiver() {
  const { ca, cert, key } = await makeCertificate(temporaryFolder(), "DNS:localhost");
  const got = [];
  const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, async (request, response) => {
    got.push({ name: request.socket.servername, headers: request.headers, body: await text(request) });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { ca, got, port: server.address().port };
}

test("a webhook goes over TLS only to a receiver whose certificate is trusted and has its name", async () => {
  const [trusted, stranger] = [await startReceiver(), await startReceiver()];
  const { ops, customer } = await startServer({ config, env: { NODE_EXTRA_CA_CERTS: trusted.ca } });
  const { id, call } = await customer();
  const urls = [`localhost:${trusted.port}`, `127.0.0.1:${trusted.port}`, `localhost:${stranger.port}`].map(
    (host) => `https://${host}/`,
  );
  const secrets = [];
  for (const url of urls) secrets.push((await ops(`POST /customers/${id}/webhooks`, { body: { url } })).json.secret);
  await call("POST /reports", { body: {} });

  const attempts = await vi.waitUntil(
    async () => {
      const { data } = (await ops("GET /webhook-deliveries")).json;
      const firsts = urls.map((wanted) => data.find(({ url }) => url === wanted)?.attempt_log[0]);
      return firsts.every(Boolean) && firsts;
    },
    { timeout: 20_000, interval: 50 },
  );
  const refused = { status: null, error: expect.stringMatching(/certificate/i) };
  expect(attempts).toMatchObject([{ status: 200, error: null }, refused, refused]);
  expect([trusted.got.map(({ name }) => name), stranger.got]).toEqual([["localhost"], []]);
  expect(new Webhook(secrets[0]).verify(trusted.got[0].body, trusted.got[0].headers)).toMatchObject({
    type: "job.completed",
  });
});
