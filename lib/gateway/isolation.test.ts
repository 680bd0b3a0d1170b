import { describe, expect, test } from "vitest";
import config from "../../oncegate.config.ts";
import { DATABASES, startGate } from "../testing/gate.ts";
import { startBackend } from "../testing/http.ts";

const ID = /\b(?!req_|op_)[a-z]+_[0-9A-Z]{26}(_\d+)?/g;
const idsIn = (text) => text.match(ID) ?? [];
const takesId = (route) => route.path.includes("/:");

/** Two customers of an example API. The owner has used, twice, each route that makes something. */
async function furnish(name, database) {
  const receiver = await startBackend();
  const gate = await startGate({ ...config, webhooks: { allowHosts: ["127.0.0.1"] } }, { database });
  const { routes, plans, builtins } = gate.runtime.config.apis.find((api) => api.name === name);
  const enrol = () => gate.customer({ api: name, plan: Object.keys(plans).at(-1), balance: 1_000_000 });
  const [owner, stranger] = [await enrol(), await enrol()];
  const exampleOf = (route) =>
    route.name === `POST ${builtins.webhooks}` ? { url: receiver.url, events: ["job.completed"] } : route.example;

  let calls = 0;
  function send(customer, route, { id = "", query = "", body = exampleOf(route), key = `key-${calls++}` } = {}) {
    gate.clock.advance("2s");
    return customer.call(`${route.method} ${route.path.replace(/:\w+/g, id)}${query}`, { key, body });
  }

  const owned = new Set([owner.id]);
  const makers = routes.filter((route) => route.method === "POST" && !takesId(route));
  for (const route of [...makers, ...makers]) {
    const { status, text, json } = await send(owner, route);
    expect(status, `${route.name}: ${text}`).toBeLessThan(300);
    if (route.job) await gate.tick().then(gate.idle);
    const job = route.job && (await gate.call(`GET ${json.poll_url}`, { headers: owner.headers }));
    for (const id of idsIn(text + (job?.text ?? ""))) owned.add(id);
  }
  const leaksIn = ({ text }) => idsIn(text).filter((id) => owned.has(id));
  const oneOfEachKind = [...new Map([...owned].map((id) => [id.split("_")[0], id])).values()];
  return { routes, owner, stranger, send, exampleOf, oneOfEachKind, leaksIn };
}

// The routes come from the running API, builtins included, so a new one is walked too, or fails for lack of an example.
describe.each(DATABASES)("on %s", (database) => {
  test.each(config.apis.map(({ name }) => name))("no route of %s reaches another customer's data", async (name) => {
    const { routes, owner, stranger, send, exampleOf, oneOfEachKind, leaksIn } = await furnish(name, database);

    for (const route of routes.filter((route) => route.method === "GET" && !takesId(route))) {
      expect(leaksIn(await send(owner, route)), `${route.name} shows the owner nothing`).not.toEqual([]);
      const own = await send(stranger, route);
      expect([own.status, leaksIn(own)], route.name).toEqual([200, []]);
      if (!("next_cursor" in own.json)) continue;
      const query = `?cursor=${(await send(owner, route, { query: "?limit=1" })).json.next_cursor}`;
      expect((await send(owner, route, { query })).status, route.name).toBe(200);
      expect((await send(stranger, route, { query })).status, route.name).toBe(400);
    }

    const parcel = oneOfEachKind.find((id) => id.startsWith("prc_"));
    for (const route of routes.filter((route) => /prc_demo/.test(JSON.stringify(exampleOf(route))))) {
      const body = JSON.parse(JSON.stringify(exampleOf(route)).replace(/prc_demo_\w+/g, parcel));
      expect((await send(owner, route, { body })).status, route.name).toBeLessThan(300);
      const { status, json } = await send(stranger, route, { body });
      if (status === 200) expect(json, route.name).toMatchObject({ data: [], not_found: [parcel, parcel] });
      else expect(status, route.name).toBe(404);
    }

    // Deletions go last, and the owner's call after the stranger's shows that the item was there all along.
    const byId = routes.filter(takesId).sort((a, b) => Number(a.method === "DELETE") - Number(b.method === "DELETE"));
    for (const route of byId) {
      const found = [];
      // PostgreSQL cannot hold a NUL, which must not make it any other kind of missing item.
      for (const id of [...oneOfEachKind, "%00"]) {
        expect((await send(stranger, route, { id })).status, `${route.name} with ${id}`).toBe(404);
        if ((await send(owner, route, { id })).status !== 404) found.push(id);
      }
      expect(found, `The owner's items for ${route.name}`).toHaveLength(1);
    }

    for (const route of routes.filter((route) => route.method === "POST" && !takesId(route))) {
      await send(owner, route, { key: route.name });
      const { status, headers } = await send(stranger, route, { key: route.name });
      expect([status < 300, headers["idempotent-replayed"]], route.name).toEqual([true, undefined]);
    }
  });
});
