import { createJobs, type Jobs } from "./jobs.ts";
import { prepare } from "./request.ts";
import { type Reader, send } from "./send.ts";
import type { CallOptions, ClientOptions, Page, Result } from "./types.ts";

type Options = Omit<CallOptions, "body">;
type WithoutBody = <Data = unknown>(path: string, options?: Options) => Promise<Result<Data>>;
type WithBody = <Data = unknown>(path: string, body?: unknown, options?: Options) => Promise<Result<Data>>;
type ListOptions = Omit<Options, "idempotencyKey">;

/** Each call is one operation, however often it has to be sent. Anything but a success throws an `OncegateError`. */
export interface Client {
  get: WithoutBody;
  delete: WithoutBody;
  post: WithBody;
  put: WithBody;
  patch: WithBody;
  request<Data = unknown>(method: string, path: string, options?: CallOptions): Promise<Result<Data>>;
  /** Like `request`, with the body unread. Retries and `timeoutMs` end where the body begins. */
  stream(method: string, path: string, options?: CallOptions): Promise<Result<ReadableStream<Uint8Array>>>;
  /** Follows `next_cursor`, and fetches each page only when it is asked for. */
  pages<Item = unknown>(path: string, options?: ListOptions): AsyncGenerator<Page<Item>, void>;
  /** The items of all the pages. */
  list<Item = unknown>(path: string, options?: ListOptions): AsyncGenerator<Item, void>;
  jobs: Jobs;
}

export function createClient(settings: ClientOptions): Client {
  const base = parseBaseUrl(settings.baseUrl);
  // Left to `Headers`, this mistake would be reported with the API key in its message.
  if (/[^ -~]/.test(settings.apiKey?.trim() ?? "")) throw new TypeError("apiKey has a character that no API key has.");

  const urlOf = (path: string) => new URL(base.href.replace(/\/*$/, "/") + path.replace(/^\//, ""));
  const call = async <Data>(method: string, url: URL, options: CallOptions = {}, read?: Reader) =>
    (await send(settings.fetch ?? fetch, await prepare(settings, method, url, options), read)) as Result<Data>;
  const request: Client["request"] = (method, path, options) => call(method, urlOf(path), options);

  async function* pages<Item>(path: string, options: ListOptions = {}) {
    for (let query = options.query; ; ) {
      const { data: page } = await request<Page<Item>>("GET", path, { ...options, query });
      if (!Array.isArray(page?.data)) throw new TypeError(`${path} did not answer with a page: it has no data array.`);
      yield page;
      if (!page.has_more) return;
      if (!page.next_cursor || page.next_cursor === query?.cursor) {
        throw new TypeError(`${path} has more items, but gave no new next_cursor.`);
      }
      query = { ...query, cursor: page.next_cursor };
    }
  }

  return {
    get: (path, options) => request("GET", path, options),
    delete: (path, options) => request("DELETE", path, options),
    post: (path, body, options) => request("POST", path, { ...options, body }),
    put: (path, body, options) => request("PUT", path, { ...options, body }),
    patch: (path, body, options) => request("PATCH", path, { ...options, body }),
    request,
    stream: (method, path, options) => call(method, urlOf(path), options, ({ body }) => body ?? new Blob().stream()),
    pages,
    async *list<Item>(path: string, options?: ListOptions) {
      for await (const page of pages<Item>(path, options)) yield* page.data;
    },
    jobs: createJobs(call, base),
  };
}

/** In a page, it may be relative. */
function parseBaseUrl(given: string | URL): URL {
  const page = globalThis.location?.href;
  const url = given && URL.canParse(given, page) ? new URL(given, page) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.search && !url.hash && !url.username) return url;
  throw new TypeError("baseUrl must be like https://api.example.com/api/shop, with no query or credentials.");
}
