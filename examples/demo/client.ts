import { randomUUID } from "node:crypto";

export interface Reply {
  status: number;
  /** Of an answer's members, those that the demo reads. */
  json: { id: string; secret: string; poll_url?: string; data?: { id: string }[] };
}

/** `call("POST /v1/orders", body, key)`. A POST gets a new idempotency key unless it is given one. */
export type Call = (line: string, body?: unknown, key?: string) => Promise<Reply>;

/** How the gateway is reached: over HTTP, or in this process while history is made. */
export interface Gateway {
  url: string;
  fetch(request: Request): Promise<Response>;
  /** Ends the traffic. */
  signal: AbortSignal;
}

export function client({ url, fetch, signal }: Gateway, mount: string, secret: string): Call {
  return async (line, body, key = randomUUID()) => {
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
          ...(method === "POST" && { "idempotency-key": key }),
        },
        body: JSON.stringify(body),
      }),
    );
    return { status: response.status, json: JSON.parse((await response.text()) || "{}") };
  };
}
