import { onTestFinished } from "vitest";
import { launchServer } from "./server.ts";

/** The built server, until the test ends. */
export async function startServer(options) {
  const server = await launchServer(options);
  onTestFinished(server.close);
  return server;
}

/** The source of a config with one API, named `default` and mounted at the root. */
export const configOf = (api, top = {}) =>
  `export default ${JSON.stringify({ apis: [{ name: "default", mount: "/", ...api }], ...top })};`;
