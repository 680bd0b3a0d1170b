import type { Logger } from "pino";

/** A terminal and npm may each pass on the same Ctrl-C. */
const ECHO_MS = 1000;

/** Keeps the process until it is told to stop, and then runs `stop`. A second Ctrl-C does not wait for that. */
export function runUntilStopped(logger: Logger, stop: () => Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    let stoppingSince: number | undefined;

    function begin(signal?: string) {
      if (stoppingSince === undefined) {
        stoppingSince = performance.now();
        logger.info("Stopping: no new work starts, and running calls may finish");
        stop().then(resolve, reject);
      } else if (signal === "SIGINT" && performance.now() - stoppingSince > ECHO_MS) process.exit(130);
    }

    process.on("SIGTERM", begin).on("SIGINT", begin);
    // A promise that a handler forgot to await is no reason to leave other customers' calls uncertain.
    process.on("unhandledRejection", (err) => logger.error({ err }, "A promise was rejected and nothing handled it"));
    process.on("uncaughtException", (err) => {
      logger.fatal({ err }, "An exception was not caught");
      process.exitCode = 1;
      begin();
    });
    // Nor is a reader of the log that has gone.
    process.stdout.on("error", () => {});
  });
}
