import { queryString } from "@/components/ui/paths";
import { withStartTime } from "@/components/ui/range";

/** The shape of `TypesOf` a table of calls. */
export type CallTypes<Calls> = Record<keyof Calls, { args: unknown; output: unknown; item: unknown }>;

/** Filters come from the URL as text, and the server says what is wrong with them. */
export type Query<Args> = { [Field in keyof Args]: Args[Field] | string };

export class CallError extends Error {
  constructor(
    message: string,
    /** Zero if no answer came. */
    readonly status = 0,
    readonly code = "unreachable",
    /** The whole error body. */
    readonly problem: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

interface Server {
  /** The path under which the calls are served. */
  path(): string;
  /** What to say when no answer comes. */
  unreachable: string;
}

function toRequest(server: Server, name: string, args: object) {
  const [method = "", pattern = ""] = name.split(" ");
  const input = new Map(Object.entries(withStartTime(args)));
  const path = pattern.replace(/:(\w+)/g, (_, param) => {
    const value = input.get(param);
    input.delete(param);
    return encodeURIComponent(value);
  });
  const url = server.path() + path;
  const rest = Object.fromEntries(input);
  const inQuery = method === "GET" || method === "DELETE";
  return inQuery ? { method, url: url + queryString(rest) } : { method, url, body: JSON.stringify(rest) };
}

async function send(server: Server, name: string, args: object, init?: RequestInit): Promise<Response> {
  const { url, ...request } = toRequest(server, name, args);
  const headers = { ...(request.body && { "content-type": "application/json" }), ...init?.headers };
  const response = await fetch(url, { ...init, ...request, headers }).catch(() => {
    throw new CallError(server.unreachable);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new CallError(
    problem.detail ?? `The server answered ${response.status}.`,
    response.status,
    problem.code,
    problem,
  );
}

export type Client<Calls extends CallTypes<Calls>> = ReturnType<typeof createClient<Calls>>;

export function createClient<Calls extends CallTypes<Calls>>(server: Server) {
  async function call<Name extends keyof Calls & string>(
    name: Name,
    args: object = {},
    init?: RequestInit,
  ): Promise<Calls[Name]["output"]> {
    return (await send(server, name, args, init)).json();
  }

  /** Saves a list as CSV, under the name that the server gives it. */
  async function downloadCsv<Name extends keyof Calls & string>(
    name: Name,
    args: Query<Calls[Name]["args"]>,
  ): Promise<void> {
    const response = await send(server, name, { ...args, format: "csv" });
    const link = document.createElement("a");
    link.download = /filename="([^"]+)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? "export.csv";
    // Without a byte order mark, Excel reads the file in the system's own encoding.
    link.href = URL.createObjectURL(new Blob(["\ufeff", await response.blob()], { type: "text/csv" }));
    link.click();
    URL.revokeObjectURL(link.href);
  }

  return { call, downloadCsv };
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newIdempotencyKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
