import { type Command, Option } from "commander";
import { setupLink } from "../../ops/links.ts";
import { describeLocation } from "../../store/location.ts";
import { ConfigFile } from "../reload/config-file.ts";
import { Reloader } from "../reload/reloader.ts";
import { type RunningServer, startServer } from "../server.ts";
import { startTrials } from "../trial.ts";
import { type AddressFlags, parsePort, type StoreFlags, withAddressFlags, withConfigFlags } from "./flags.ts";
import { runUntilStopped } from "./lifetime.ts";
import { type ConfigFlags, configPath, loadConfig } from "./load-config.ts";

type Flags = ConfigFlags & StoreFlags & AddressFlags & { adminPort?: number; singleNode?: boolean; watch?: boolean };

export function addServe(program: Command): void {
  withAddressFlags(withConfigFlags(program))
    .option("--timeout <duration>", "with --upstream: how long a call may take (default: 60s)")
    .option("--max-body <size>", "with --upstream: the largest request body (default: 10MB)")
    .option("--admin-port <port>", "move the dashboard and the ops API to a port of their own", parsePort)
    .option("--single-node", "allow DATABASE_URL without REDIS_URL")
    .addOption(
      new Option("--watch", "reload the config whenever its files change, as SIGHUP does").conflicts("upstream"),
    )
    .allowExcessArguments()
    .action(async (flags: Flags) => {
      if (program.args.length > 0) program.error(`error: there is no command "${program.args[0]}"`);
      const { host, port, adminPort, data, singleNode } = flags;
      const path = configPath(flags);
      const file = path === null ? null : new ConfigFile(path);
      // From here on, because a SIGHUP that nothing listens for ends the process.
      const reloader = new Reloader(file);
      process.on("SIGHUP", () => void reloader.reload());
      const config = await (file ? file.load() : loadConfig(flags));
      const server = await startServer(config, { host, port, adminPort, data, singleNode });
      reloader.start(server.runtime, flags);
      const stopped = runUntilStopped(server.runtime.logger, server.stop);
      console.log(await welcome(server));
      await stopped;
    });
}

async function welcome({ runtime, url, adminUrl }: RunningServer): Promise<string> {
  const { config, location, settings } = runtime;
  const rows = [
    ...config.apis.map(({ name, mount, upstream }) => [
      name,
      `${url}${mount || "/"}${upstream ? ` → ${upstream.urls.map((target) => new URL(target).origin).join(", ")}` : ""}`,
    ]),
    ["Dashboard", `${adminUrl}/dashboard`],
    ["Store", describeLocation(location)],
    ["Counters", settings.redisUrl ? "in Redis" : "in this process"],
  ];
  const width = Math.max(...rows.map(([label = ""]) => label.length));
  const paragraphs = [
    `Oncegate is ready at ${url}`,
    rows.map(([label = "", value]) => `  ${label.padEnd(width)}  ${value}`).join("\n"),
  ];

  const link = await setupLink(runtime);
  if (link) paragraphs.push("Create the first dashboard account with this one-time link:", `  ${adminUrl}${link}`);

  const trials = config.trial ? await startTrials(runtime, url) : [];
  if (trials.length > 0) {
    paragraphs.push("Try it with a trial API key, which is shown only this once:");
    paragraphs.push(...trials.map(({ api, curl }) => `${trials.length > 1 ? `  # ${api}\n` : ""}  ${curl}`));
  }
  return `\n${paragraphs.join("\n\n")}\n`;
}
