import { z } from "zod";
import { tidyRouteName } from "../../base/config/route.ts";
import { text } from "../../base/fields.ts";
import { newId } from "../../base/util/ids.ts";
import { noSuch } from "../../domain/operators/changes/names.ts";
import { pauseDocument, pauseSchema } from "../../domain/system/pauses.ts";
import { defineCall } from "../call.ts";
import { findApi } from "../find.ts";
import { invalid } from "../input.ts";
import { listInput, pageOf, paginateAll } from "../list.ts";

const DEFAULT_MESSAGE = "This is paused for now, and nothing ran. Retry later.";

export const pauseCalls = [
  defineCall("POST /pauses", {
    role: "operator",
    summary: "Refuse new work on an API or a route with a retriable 503, and make its jobs wait. Replays are served",
    action: "pause.create",
    status: 201,
    input: z.strictObject({
      api: text,
      route: text.nullish().describe('As the config names it, such as "POST /v1/orders". By default the whole API.'),
      message: z.string().trim().max(1000).nullish().describe("What callers are told."),
    }),
    output: pauseSchema,
    handler({ runtime, input, now, commit }) {
      const api = findApi(runtime, input.api);
      const route = input.route ? tidyRouteName(input.route) : "";
      const routes = Object.fromEntries(api.routes.map((route) => [route.name, route]));
      if (route && !Object.hasOwn(routes, route)) throw invalid("route", noSuch("route", route, routes));
      const message = input.message || DEFAULT_MESSAGE;
      return commit("createPause", { pause: { id: newId("pau", now), api: api.name, route, message, createdAt: now } });
    },
  }),

  defineCall("GET /pauses", {
    role: "viewer",
    summary: "List the pauses in force",
    input: listInput({ api: text }),
    output: pageOf(pauseSchema),
    async handler(context) {
      const { runtime, input } = context;
      const pauses = (await runtime.store.read.listPauses()).filter(({ api }) => api === (input.api ?? api));
      return paginateAll(context, pauses.map(pauseDocument));
    },
  }),

  defineCall("DELETE /pauses/:id", {
    role: "operator",
    summary: "Lift a pause",
    action: "pause.lift",
    output: pauseSchema,
    handler: ({ params: { id }, commit }) => commit("liftPause", { id }),
  }),
];
