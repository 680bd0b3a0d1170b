import { Problem } from "../../base/contracts/problem.ts";
import { type HeaderMap, header } from "../../base/http/message.ts";
import { isUnder } from "../../base/http/paths.ts";
import { publicOrigin } from "../../base/http/peer.ts";
import type { Upstream } from "../../runtime/upstream/upstream.ts";
import type { Work } from "../work.ts";
import { acceptHeaders } from "./answer-headers.ts";
import { isSessionCookie, requestHeaders } from "./request-headers.ts";
import { cutShort, type Result } from "./run.ts";

/** Sends a call on with its path, query and bytes as they came. */
export async function forward(work: Work): Promise<Result> {
  const { runtime, call, input, attempt } = work;
  const upstream = call.api.backend as Upstream;
  const exchange = await upstream.send(
    {
      method: call.incoming.method,
      target: call.path + call.search,
      headers: requestHeaders(work, upstream.headers),
      body: input.bytes.length > 0 ? input.bytes : null,
    },
    attempt,
  );

  if ("sent" in exchange) {
    const cause = exchange.error.message || (exchange.error as NodeJS.ErrnoException).code;
    runtime.logger.warn(
      { ...work.ids, cause },
      exchange.sent ? "The upstream gave no answer" : "The upstream is out of reach",
    );
    return exchange.sent
      ? cutShort(attempt.aborted)
      : { kind: "not_sent", problem: new Problem("upstream_unavailable") };
  }

  const { headers, charge, quota } = acceptHeaders(work, exchange.headers);
  pointBack(work, upstream, headers);
  shieldDashboard(headers, runtime.settings.separateAdmin === true);
  const answer = { status: exchange.status, headers, body: exchange.body };
  return { kind: "answered", answer, fromUpstream: true, charge, quota };
}

/** Makes a `Location` that names the upstream name the gateway. */
function pointBack({ call, runtime }: Work, { origin, basePath }: Upstream, headers: HeaderMap): void {
  const location = header(headers, "location");
  if (location === undefined) return;
  const [, authority, path = "", rest = ""] = /^((?:https?:)?\/\/[^/?#]*)?([^?#]*)(.*)$/i.exec(location) ?? [];
  const { host } = new URL(origin);
  const namesUpstream = authority ? URL.parse(authority, origin)?.host === host : path.startsWith("/");
  // A backend that reads X-Forwarded-Prefix has added the mount itself.
  const mounted =
    !authority && call.api.mount !== "" && isUnder(path, call.api.mount) && !isUnder(call.path, call.api.mount);
  if (!namesUpstream || !isUnder(path, basePath) || (mounted && basePath === "")) return;
  const gateway = authority ? publicOrigin(call.incoming, runtime.config) : "";
  headers.location = `${gateway}${call.api.mount + path.slice(basePath.length) || "/"}${rest}`;
}

/** An upstream's page shares the dashboard's origin. In a sandbox it gets one of its own, and so none of its rights. */
function shieldDashboard(headers: HeaderMap, separateAdmin: boolean): void {
  if (headers["set-cookie"])
    headers["set-cookie"] = [headers["set-cookie"]].flat().filter((cookie) => !isSessionCookie(cookie));
  if (separateAdmin) return;
  delete headers["service-worker-allowed"];
  // A browser guesses the type of a body that has no usable one, so all but a few known types count as pages.
  if (/^(application\/(json|pdf)|text\/event-stream)\s*(;[^,]*)?$/i.test(header(headers, "content-type") ?? "")) return;
  const sandbox = "sandbox allow-scripts allow-forms allow-popups allow-modals allow-downloads";
  headers["content-security-policy"] = [headers["content-security-policy"] ?? [], sandbox].flat();
}
