import { FIRST_CALLS, type Traffic } from "../load.ts";
import { startOncegate } from "../servers/oncegate.ts";
import { startModel } from "../servers/peers.ts";
import { withServer } from "../servers/server.ts";
import { type Case, compare, under } from "./case.ts";

export const CHAT = { model: "small", messages: [{ role: "user", content: "Why is the sky blue?" }], max_tokens: 100 };
export const METERED = "/metered/chat/completions";
export const FIXED = "/fixed/chat/completions";

const chats = (path: string): Traffic => ({ ...FIRST_CALLS, path, body: JSON.stringify(CHAT), status: 200 });

export const metered: Case = {
  name: "metered",
  title: "Chat calls to an upstream, by the token and at a fixed price",
  run: (options) =>
    withServer(startModel(), (upstream) =>
      compare(
        [
          { name: "Metered", sample: under(chats(METERED), () => startOncegate({ upstream })) },
          { name: "Fixed price", sample: under(chats(FIXED), () => startOncegate({ upstream })), target: 0.85 },
        ],
        options,
      ),
    ),
};
