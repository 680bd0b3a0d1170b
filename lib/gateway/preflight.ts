import { type Answer, header } from "../base/http/message.ts";
import { EMPTY } from "../base/util/bytes.ts";
import { Attempt } from "../runtime/attempt.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { PUBLIC } from "../runtime/shares/resources.ts";
import { spotApiKey } from "./admit/authenticate.ts";
import { allowedOrigin } from "./admit/cors.ts";
import type { Call } from "./call.ts";
import { answerProblem } from "./problems.ts";
import { exchange } from "./run/forward.ts";

/** A preflight carries no credential, and is free. With no `cors` of its own, an API leaves the choice to its upstream. */
export async function preflight(runtime: Runtime, call: Call): Promise<Answer> {
  const { api, incoming } = call;
  const method = header(incoming.headers, "access-control-request-method") ?? "";
  if (api.cors) {
    const headers = {
      "access-control-allow-methods": method,
      "access-control-allow-headers": header(incoming.headers, "access-control-request-headers") ?? "",
      "access-control-max-age": "7200",
    };
    return { status: 204, headers: allowedOrigin(call) ? headers : {}, body: EMPTY };
  }

  const asked = api.router.find(method, call.path)?.route;
  if (!asked || !api.backend) return { status: 204, headers: {}, body: EMPTY };
  call.ticket.join(api.name, PUBLIC);
  await spotApiKey(runtime, call);
  const attempt = new Attempt(call.id);
  const timer = setTimeout(() => attempt.abort("timeout"), asked.timeoutMs);
  const answer = await exchange(runtime, call, attempt, null);
  clearTimeout(timer);
  if ("problem" in answer) {
    call.outcome = "error";
    return answerProblem(runtime, call, answer.problem);
  }

  // Anyone can send a preflight, so nothing else of the upstream's answer may come back.
  const { status, headers, body } = answer;
  if (!(body instanceof Uint8Array)) body.destroy();
  const cors = Object.entries(headers).filter(([name]) => name.startsWith("access-control-") || name === "vary");
  return { status, headers: Object.fromEntries(cors) as Answer["headers"], body: EMPTY };
}
