import { randomUUID } from "node:crypto";

export interface Reply {
  status: number;
  /** Of an answer's members, those that the demo reads. */
  json: { id: string; secret: string; poll_url?: string; data?: { id: string }[] };
}

/**
 * `call("POST /v1/orders", body, key)`. A POST gets a new idempotency key unless it is given one, or null. A stream is
 * read to its end, or for `chunks` chunks.
 */
export type Call = (line: string, body?: unknown, key?: string | null, chunks?: number) => Promise<Reply>;

/** How the gateway is reached: over HTTP, or in this process while history is made. */
export interface Gateway {
  url: string;
  fetch(request: Request): Promise<Response>;
  /** Ends the traffic. */
  signal: AbortSignal;
}

export function client({ url, fetch, signal }: Gateway, mount: string, secret: string): Call {
  return async (line, body, key = randomUUID(), chunks = Infinity) => {
    signal.throwIfAborted();
    const [method, path] = line.split(" ");
    const response = await fetch(
      new Request(url + mount + path, {
        method,
        headers: {
          // Each contract reads the one that it knows.
          authorization: `Bearer ${secret}`,
          "x-api-key": secret,
          ...(body !== undefined && { "content-type": "application/json" }),
          ...(method === "POST" && (key === null ? { "x-stainless-retry-count": "0" } : { "idempotency-key": key })),
        },
        body: JSON.stringify(body),
      }),
    );
    const isStream = response.headers.get("content-type") === "text/event-stream";
    if (isStream) await readSome(response, chunks);
    return { status: response.status, json: JSON.parse((!isStream && (await response.text())) || "{}") };
  };
}

async function readSome({ body }: Response, chunks: number): Promise<void> {
  const reader = body?.getReader();
  try {
    for (let read = 0; reader && read < chunks; read++) if ((await reader.read()).done) return;
    await reader?.cancel();
  } catch {
    // The backend broke it off, which is one of the demo's sights.
  }
}
