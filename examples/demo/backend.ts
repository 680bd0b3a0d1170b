import type { RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** The shop's backend. Its faults come by count and not by chance, so that none is ever missing. */
export function flakyBackend(isLive: () => boolean): RequestListener {
  const calls = { orders: 0, payouts: 0, reports: 0, seats: 0 };
  let livePayouts = 0;

  return async (request, response) => {
    const body = await text(request).catch(() => "");
    const send = (status: number, json: unknown, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
    const path = request.url?.split("?")[0];
    if (isLive()) await sleep(path === "/v1/reports" ? 800 : 10 + 120 * Math.random() ** 3);

    switch (path) {
      case "/v1/orders":
        if (++calls.orders % 25 === 4) return send(503, { error: "The warehouse is busy." }, { "retry-after": "1" });
        return send(201, { id: `ord_${1000 + calls.orders}`, status: "confirmed" });
      case "/v1/payouts":
        // It took the call and gave no answer, so nobody can say whether the money left.
        if (++calls.payouts % 12 === 1 || (isLive() && livePayouts++ === 0)) return response.destroy();
        return send(201, { id: `pay_${1000 + calls.payouts}`, status: "sent" });
      case "/v1/reports":
        if (++calls.reports % 3 === 1 || body.includes("xlsx")) return send(500, { error: "The export crashed." });
        return send(200, { file: `sales-${calls.reports}.csv`, rows: calls.orders });
      case "/v1/seats":
        return send(201, { id: `seat_${++calls.seats}` });
      default:
        return send(200, { data: [{ sku: "espresso-1kg" }, { sku: "filter-500g" }, { sku: "decaf-250g" }] });
    }
  };
}

/** The customers' webhook endpoints, of which the one at `/broken` is. */
export const webhookReceiver: RequestListener = (request, response) => {
  request.resume();
  response.writeHead(request.url?.endsWith("/broken") ? 500 : 204).end();
};
