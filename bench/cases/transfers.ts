// Large keyed requests and answers, beside a proxy that keeps nothing.
import { FIRST_CALLS, type Traffic } from "../load.ts";
import { startOncegate } from "../servers/oncegate.ts";
import { startEcho, startProxy } from "../servers/peers.ts";
import { withServer } from "../servers/server.ts";
import { type Case, compare, under } from "./case.ts";

const MB = 2 ** 20;

/** A little over 100 bytes. */
const row = (index: number) => ({
  id: index,
  sku: `SKU-${String(index).padStart(8, "0")}`,
  name: "Hexagon bolt, zinc plated",
  price: 12.5 + (index % 100),
  tags: ["m8", "steel"],
});

function transfer(name: string, title: string, target: number, answerBytes: number, body = FIRST_CALLS.body): Case {
  const traffic: Traffic = { ...FIRST_CALLS, path: `/v1/transfers?bytes=${answerBytes}`, body, connections: 8 };
  return {
    name,
    title,
    run: (options) =>
      withServer(startEcho(), (upstream) =>
        compare(
          [
            { name: "Oncegate", sample: under(traffic, () => startOncegate({ upstream })) },
            { name: "@fastify/reply-from", sample: under(traffic, () => startProxy(upstream)), target },
          ],
          options,
        ),
      ),
  };
}

const ROWS = JSON.stringify(Array.from({ length: 10_000 }, (_, index) => row(index)));

export const transfers = [
  transfer("1mb-request", "Keyed 1 MB of JSON, in 10,000 objects, to an upstream", 0.15, 2, ROWS),
  transfer("1mb-answer", "Keyed calls to an upstream that answers with 1 MB", 0.4, MB),
  transfer("8mb-answer", "Keyed calls to an upstream that answers with 8 MB", 0.4, 8 * MB),
];
