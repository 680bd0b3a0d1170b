// What a customer can do with its requests and their answers.
import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { ops } from "../servers/oncegate.ts";
import { newCustomer, rampUp, type Scene, type Stage, until } from "./scene.ts";
import { MB } from "./sizes.mjs";

/** A JSON array of one item over and over, of this many bytes at most. */
export const arrayOf = (item: string, bytes: number) =>
  Buffer.from(`[${`${item},`.repeat(Math.floor((bytes - 1) / (item.length + 1)) - 1)}${item}]`);

const numbered = (length: number, item: (number: number) => string) => Array.from({ length }, (_, i) => item(i));

const part = (name: string, content: string) =>
  `--b\r\nContent-Disposition: form-data; name=${name}\r\n\r\n${content}\r\n`;
const MULTIPART = { "content-type": "multipart/form-data; boundary=b" };

/** Objects with nearly as many members as one may have, and as many values as a body may. */
const wideObjects = () => `[${numbered(4, (n) => `{${numbered(49_900, (i) => `"name${i}_${n}":0`)}}`)}]`;

/** Bodies inside every limit whose values are the costliest of their kind to build. */
const COSTLY: Record<string, [makeBody: () => string, headers?: object]> = {
  shapes: [() => `[${numbered(99_000, (i) => `{"name${i}":0}`)}]`],
  members: [wideObjects],
  text: [() => JSON.stringify({ text: "é".repeat(4.9 * MB) })],
  form: [
    () => numbered(50_000, (i) => `name${i}=é`).join("&"),
    { "content-type": "application/x-www-form-urlencoded" },
  ],
  parts: [() => `${numbered(50_000, (i) => part(`name${i}`, "é")).join("")}--b--`, MULTIPART],
  files: [() => `${numbered(2000, (i) => part(`file; filename=${i}`, "x".repeat(5000))).join("")}--b--`, MULTIPART],
};

/** Members of a chat request, which is read for its estimate, and changed so that it asks for usage. */
const CHATS = {
  messages: () => `"messages":[${numbered(60_000, () => `{"role":"user","content":"${"word ".repeat(28)}"}`)}]`,
  tools: () => `"messages":[],"tools":${wideObjects()}`,
  options: () => `"messages":[],"stream_options":{"any":${wideObjects()}}`,
};

/** The same scene on a route that only forwards, on one with `price(ctx)`, and on one with a handler. */
const onEachRoute = (
  name: string,
  scene: (route: string) => Omit<Scene, "name">,
  routes = ["forwarded", "priced", "handler"],
): Scene[] => routes.map((route) => ({ name: `${name}/${route}`, proxied: true, ...scene(route) }));

function sending(count: number, line: string, makeBody: () => Buffer | string, headers = {}): Scene["act"] {
  return (stage) => {
    const body = Buffer.from(makeBody());
    return stage.keep(count, () => stage.call(line, body, stage.apiKey, headers));
  };
}

function opening(count: number, open: (stage: Stage, number: number) => void): Scene["act"] {
  return async (stage) => {
    await rampUp(count, (number) => open(stage, number));
    const inFlight = async () => (await ops<{ held: { calls: number } }>(stage.url, "/shares")).held.calls;
    if (stage.oncegate) await until("the calls to be let in", async () => (await inFlight()) >= 10, 10);
    await stage.over;
  };
}

/** Submits a job, and gives its path once it has completed. */
export async function completedJob(stage: Stage, path: string, apiKey = stage.apiKey): Promise<string> {
  const { poll_url } = JSON.parse((await stage.call(`POST ${path}`, {}, apiKey)).text);
  const poll = `GET ${new URL(poll_url, stage.url).pathname}`;
  await until("a job", async () => (await stage.call(poll, undefined, apiKey)).text.includes('"completed"'));
  return poll;
}

let poll = "";
let stuckKey = "";

export const REQUEST_SCENES: Scene[] = [
  { name: "small-calls", proxied: true, gets: 200, act: sending(1000, "POST /forwarded/fast", () => "{}") },
  ...onEachRoute("numbers", (route) => ({
    credit: 0,
    gets: route === "forwarded" ? 402 : 413,
    act: sending(2, `POST /${route}/small`, () => arrayOf("1e999", 10 * MB)),
  })),
  ...onEachRoute("objects", (route) => ({
    gets: route === "forwarded" ? 200 : 413,
    act: sending(11, `POST /${route}/slow`, () => arrayOf("{}", 10 * MB)),
  })),
  // As many values as a route's code may be given.
  ...onEachRoute(
    "values",
    (route) => ({
      gets: 200,
      bodyBytes: 40_000,
      act: sending(50, `POST /${route}/slow`, () => arrayOf("{}", 599_000)),
    }),
    ["priced", "handler"],
  ),
  ...Object.entries(COSTLY).flatMap(([name, [makeBody, headers]]) =>
    onEachRoute(
      name,
      (route) => ({ gets: 200, act: sending(8, `POST /${route}/small`, makeBody, headers) }),
      // A route's own `fingerprint` is not given a multipart body.
      headers === MULTIPART ? ["handler"] : ["handler", "compared"],
    ),
  ),
  // The largest that does not leave the request thread.
  ...onEachRoute(
    "medium",
    (route) => ({ gets: 200, act: sending(200, `POST /${route}/small`, () => arrayOf("1e999", MB / 8)) }),
    ["handler"],
  ),
  {
    name: "compressed",
    gets: 200,
    act: sending(50, "POST /forwarded/small", () => gzipSync(arrayOf("{}", 10 * MB)), { "content-encoding": "gzip" }),
  },
  ...Object.entries(CHATS).map(([name, makeMembers]) => ({
    name: `prompts/${name}`,
    proxied: true,
    gets: 200,
    act: sending(8, "POST /metered/usage", () => `{"model":"any","stream":true,${makeMembers()}}`),
  })),
  { name: "embeddings", proxied: true, gets: 200, act: sending(50, "POST /metered/embeddings", () => "{}") },
  { name: "streams", proxied: true, gets: 200, act: sending(100, "POST /metered/events", () => "{}") },
  {
    name: "downloads",
    proxied: true,
    gets: 200,
    act: sending(100, "POST /free/large", () => "{}", { "idempotency-key": undefined }),
  },
  {
    name: "unread-polls",
    async prepare(stage) {
      poll = await completedJob(stage, "/jobs/large");
    },
    act: opening(200, (stage) => stage.open(poll)),
  },
  ...onEachRoute("unread-answers", (route) => ({ act: opening(200, (stage) => stage.open(`POST /${route}/large`)) })),
  ...onEachRoute("large-answers", (route) => ({
    gets: 200,
    act: sending(100, `POST /${route}/large`, () => "{}"),
  })),
  {
    name: "unsent-bodies",
    proxied: true,
    bodyBytes: 40_000,
    act: opening(20, (stage, i) => stage.open(i < 11 ? "POST /forwarded/small" : "POST /public", 10 * MB)),
  },
  {
    name: "hanging-backend",
    proxied: true,
    async prepare({ server }) {
      stuckKey = (await newCustomer(server, 0, "stuck")).apiKey;
    },
    act: opening(3500, (stage) => stage.open("POST /api/stuck/hang", 0, stuckKey)),
  },
  {
    name: "hanging-authenticate",
    act: opening(3500, (stage) => stage.open("POST /api/guarded/small", 0, randomUUID())),
  },
];
