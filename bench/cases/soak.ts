import { statSync } from "node:fs";
import { FIRST_CALLS } from "../load.ts";
import { measure, warmUp } from "../measure.ts";
import { residentMb } from "../proc.ts";
import { atMost, figure } from "../report.ts";
import { sqliteFile, startOncegate } from "../servers/oncegate.ts";
import { withServer } from "../servers/server.ts";
import type { Case } from "./case.ts";

const PARTS = 10;
const READING_INTERVAL_MS = 100;

export const soak: Case = {
  name: "soak",
  title: "Memory and the write-ahead log under unbroken full load",
  run: (options) =>
    withServer(startOncegate(), async (server) => {
      await warmUp(server, FIRST_CALLS, options);
      const [pid = 0] = server.process.pids();
      const readings: { memoryMb: number; walMb: number }[] = [];
      const read = () => {
        const walMb = statSync(`${sqliteFile(server.data)}-wal`).size / 2 ** 20;
        readings.push({ memoryMb: residentMb(pid), walMb });
      };
      // One run of wrk, since any gap would let a starved checkpoint catch up.
      const timer = setInterval(read, READING_INTERVAL_MS);
      const sample = await measure(server, FIRST_CALLS, options.soakSeconds).finally(() => clearInterval(timer));

      /** The highest reading between two tenths of the run. */
      const peak = (field: "memoryMb" | "walMb", from: number, to: number) => {
        const part = readings.slice((readings.length * from) / PARTS, (readings.length * to) / PARTS);
        return part.reduce((highest, reading) => Math.max(highest, reading[field]), 0);
      };
      const growth = (field: "memoryMb" | "walMb") => peak(field, PARTS / 2, PARTS) / peak(field, 0, PARTS / 2);
      const rows = Array.from({ length: PARTS }, (_, part) => [
        figure((options.soakSeconds * (part + 1)) / PARTS, 1),
        figure(peak("memoryMb", part, part + 1)),
        figure(peak("walMb", part, part + 1)),
      ]);
      return {
        table: [["Up to second", "Peak memory MB", "Peak WAL MB"], ...rows],
        verdicts: [
          `${figure(sample.perSecond)} calls a second, p99 ${figure(sample.p99Ms, 2)} ms`,
          atMost("Peak memory", peak("memoryMb", 0, PARTS), 500, " MB"),
          atMost("Peak memory, second half against first", growth("memoryMb"), 1.1, "×"),
          atMost("Peak WAL, second half against first", growth("walMb"), 1.1, "×"),
        ],
      };
    }),
};
