export type StoredHeaders = Record<string, string | string[]>;

export interface StoredRequest {
  method: string;
  /** Path and query as sent, less the mount. */
  target: string;
  /** What describes the body; for a job or `recover`, every header but the credentials. */
  headers: StoredHeaders;
  /** For a job or `recover`: the socket that the request came on. */
  peer?: { address: string | null; secure: boolean };
  /** On a route with `recover`. */
  recover?: { timeoutMs: number; user: string | null };
  /** The body was over the size that is kept. */
  bodyOmitted?: true;
}

const THREE_LINES = /^[ -~]*\n[ -~]*\n[ -~]*$/;

/**
 * Nearly every request is a method, a target and a content type. As three lines, those take less than half the room of
 * their JSON. Any other is stored as JSON, as all of 0.1.0's were.
 */
export function requestToColumn(request: StoredRequest): string {
  const { method, target, headers } = request;
  let members = Object.keys(headers).length;
  for (const name in request) if (request[name as keyof StoredRequest] !== undefined) members++;
  const type = headers["content-type"];
  const lines = typeof type === "string" && members === 4 && `${method}\n${target}\n${type}`;
  return lines && THREE_LINES.test(lines) ? lines : JSON.stringify(request);
}

/** Null if it is damaged. All customers' due jobs are read together, so one such row must not fail the read. */
export function requestFromColumn(stored: string): StoredRequest | null {
  const [method = "", target, type] = stored.split("\n");
  if (target !== undefined && type !== undefined) return { method, target, headers: { "content-type": type } };
  try {
    return JSON.parse(stored);
  } catch {
    return null;
  }
}
