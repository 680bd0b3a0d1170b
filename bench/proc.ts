// Readings from /proc. Off Linux they are NaN, which prints as a dash.
import { readFileSync } from "node:fs";

/** Linux reports CPU time in hundredths of a second, whatever the kernel's own tick. */
const MICROS_PER_TICK = 10_000;

function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** User and system time of these processes, with all their threads and the children that have ended. */
export function cpuMicros(pids: number[]): number {
  if (process.platform !== "linux") return Number.NaN;
  const ticks = pids.flatMap((pid) => {
    const stat = read(pid, "stat");
    // Fields 14 to 17, counted from the end of the second, which is a name that may hold spaces.
    return stat
      .slice(stat.lastIndexOf(")") + 2)
      .split(" ")
      .slice(11, 15);
  });
  return ticks.reduce((sum, field) => sum + Number(field), 0) * MICROS_PER_TICK;
}

const statusMb = (field: string) => (pid: number) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(pid, "status"))?.[1]) / 1024;

export const residentMb = statusMb("VmRSS");
/** Since the process started. */
export const peakMb = statusMb("VmHWM");
