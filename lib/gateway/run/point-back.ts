import type { HeaderMap } from "../../base/http/message.ts";
import { isUnder } from "../../base/http/paths.ts";
import { publicOrigin, requestHost } from "../../base/http/peer.ts";
import type { Upstream } from "../../runtime/upstream/upstream.ts";
import type { ApiRequest } from "../call.ts";

const WHOLE_VALUE = /^.+$/;

/** The headers that carry URLs, and where in them the URLs are. */
const URL_HEADERS = Object.entries({
  location: WHOLE_VALUE,
  "content-location": WHOLE_VALUE,
  "operation-location": WHOLE_VALUE,
  "azure-asyncoperation": WHOLE_VALUE,
  link: /(?<=<)[^<>]+(?=>)/g,
  refresh: /(?<=url=["']?)[^"']+/i,
});

/** Makes the headers that name the upstream name the gateway. */
export function pointBack(request: ApiRequest, headers: HeaderMap): void {
  for (const [name, urls] of URL_HEADERS) {
    const value = headers[name];
    if (value === undefined) continue;
    const rewrite = (line: string) => line.replace(urls, (url) => atGateway(request, url));
    headers[name] = Array.isArray(value) ? value.map(rewrite) : rewrite(value);
  }
}

function atGateway({ api, incoming, config, path: called }: ApiRequest, url: string): string {
  const { mount } = api;
  const { targets, preserveHost } = api.backend as Upstream;
  const [, authority, path = "", rest = ""] = /^((?:https?:)?\/\/[^/?#]*)?([^?#]*)(.*)$/i.exec(url) ?? [];
  const hostFrom = (base?: string) => authority && URL.parse(authority, base)?.host;
  const namesUs = preserveHost && hostFrom(targets[0]?.origin) === requestHost(incoming, config).toLowerCase();
  const names = (origin: string) =>
    authority ? namesUs || hostFrom(origin) === new URL(origin).host : path.startsWith("/");
  const basePath = targets.find((target) => names(target.origin) && isUnder(path, target.basePath))?.basePath;
  if (basePath === undefined) return url;

  // A backend that reads X-Forwarded-Prefix has added the mount itself.
  const mounted = (namesUs || !authority) && basePath === "" && isUnder(path, mount) && !isUnder(called, mount);
  const gateway = authority ? publicOrigin(incoming, config) : "";
  return `${gateway}${(mounted ? path : mount + path.slice(basePath.length)) || "/"}${rest}`;
}
