import { inspect, styleText } from "node:util";
import pino, { type Logger } from "pino";
import { SetupError } from "./config/resolve.ts";

const COLOURS = { warn: "yellow", error: "red", fatal: "red" } as const;

function readable(line: string): string {
  const { level, time, msg, err, pid: _pid, hostname: _hostname, ...fields } = JSON.parse(line);
  const colour = COLOURS[level as keyof typeof COLOURS] ?? "dim";
  const facts = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const clock = styleText("dim", new Date(time).toTimeString().slice(0, 8));
  return `${clock} ${styleText(colour, level.padEnd(5))} ${msg}${styleText("dim", facts.join(""))}\n${err ? `${err.stack ?? err}\n` : ""}`;
}

/** Lines of JSON, or lines for people on a terminal. `LOG_LEVEL=debug` adds one for every request. */
export function createLogger(): Logger {
  const level = process.env.LOG_LEVEL?.trim().toLowerCase() || "info";
  const known = [...Object.keys(pino.levels.values), "silent"];
  if (!known.includes(level)) throw new SetupError(`LOG_LEVEL must be one of ${known.join(", ")}.`);
  const options = {
    level,
    formatters: { level: (level: string) => ({ level }) },
    timestamp: pino.stdTimeFunctions.isoTime,
  };
  return pino(options, { write: (line) => void process.stdout.write(process.stdout.isTTY ? readable(line) : line) });
}

/**
 * The same logger, except that logging never throws. Pino writes a mark on each error that it serialises, which throws
 * for a frozen one, and so can a getter on whatever a handler has thrown.
 */
export function neverThrowing(logger: Logger): Logger {
  const guarded: Logger = Object.create(logger);
  for (const level of ["fatal", "error", "warn", "info", "debug"] as const) {
    guarded[level] = (fields: unknown, message?: string) => {
      if (succeeds(() => logger[level](fields as object, message))) return;
      const plain = fields as { err?: unknown };
      succeeds(() => logger[level]({ ...plain, err: inspect(plain.err) }, message));
    };
  }
  return guarded;
}

function succeeds(write: () => void): boolean {
  try {
    write();
    return true;
  } catch {
    return false;
  }
}
