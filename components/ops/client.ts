import { queryString } from "@/components/ui/paths";
import type { OpsCallName, OpsInput, OpsOutput, OpsParams } from "@/lib/ops/types";

/** A call's path parameters and its input, in one object. */
export type OpsArgs<Name extends OpsCallName> = OpsParams<Name> &
  (OpsInput<Name> extends Record<string, never> ? unknown : OpsInput<Name>);

/** Filters come from the URL as text, and the server says what is wrong with them. */
export type OpsQuery<Name extends OpsCallName> = {
  [Field in keyof OpsArgs<Name>]: OpsArgs<Name>[Field] | string;
};

export class OpsError extends Error {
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

function toRequest(name: OpsCallName, args: object) {
  const [method = "", pattern = ""] = name.split(" ");
  const input = new Map(Object.entries(args));
  const path = pattern.replace(/:(\w+)/g, (_, param) => {
    const value = input.get(param);
    input.delete(param);
    return encodeURIComponent(value);
  });
  const url = `/api/ops/v1${path}`;
  const rest = Object.fromEntries(input);
  const inQuery = method === "GET" || method === "DELETE";
  return inQuery ? { method, url: url + queryString(rest) } : { method, url, body: JSON.stringify(rest) };
}

async function send(name: OpsCallName, args: object, init?: RequestInit): Promise<Response> {
  const { url, ...request } = toRequest(name, args);
  const headers = { ...(request.body && { "content-type": "application/json" }), ...init?.headers };
  const response = await fetch(url, { ...init, ...request, headers }).catch(() => {
    throw new OpsError("Oncegate cannot be reached. Check that it is running, and your connection.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new OpsError(
    problem.detail ?? `The server answered ${response.status}.`,
    response.status,
    problem.code,
    problem,
  );
}

export async function callOps<Name extends OpsCallName>(
  name: Name,
  args: object = {},
  init?: RequestInit,
): Promise<OpsOutput<Name>> {
  return (await send(name, args, init)).json();
}

/** Saves a list as CSV, under the name that the server gives it. */
export async function downloadCsv(name: OpsCallName, args: object): Promise<void> {
  const response = await send(name, { ...args, format: "csv" });
  const link = document.createElement("a");
  link.download = /filename="([^"]+)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? "export.csv";
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export const newIdempotencyKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
