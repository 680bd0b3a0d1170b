/** What operators and customers do with a webhook endpoint in the same way. */
import { z } from "zod";
import { SECOND } from "../base/util/time.ts";
import { newSigningSecret } from "../domain/webhooks/endpoints.ts";
import type { rollInput } from "./api-keys.ts";
import type { BaseContext } from "./declare.ts";

type Context<Input> = Omit<BaseContext<"/:id", Input>, "name">;

export const testEventSchema = z.object({ delivery_id: z.string() });

export function rollSecret({ params, input, now, commit }: Context<z.output<typeof rollInput>>) {
  const secret = newSigningSecret();
  return commit(
    "rollWebhookSecret",
    { id: params.id, secret, overlapMs: input.overlap_seconds * SECOND, now },
    { secret },
  );
}

export async function sendTestEvent({ runtime, params, requestId, now, commit }: Context<unknown>) {
  const sent = await commit("sendTestEvent", { id: params.id, seed: requestId, now });
  runtime.loop.wake("webhooks");
  return sent;
}
