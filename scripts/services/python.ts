import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ensureProgram, type Program } from "./programs.ts";
import { type Service, startService } from "./service.ts";

export const PYTHON: Program = { title: "Python", names: ["python3"], debian: "python3", conda: "python" };

/** Starts Python's own `http.server`. `source` defines `Handler`, a subclass of `BaseHTTPRequestHandler`. */
export async function startPython(source: string): Promise<Service> {
  const program = [
    "import sys",
    "from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer",
    source,
    'server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)',
    'print("Listening", flush=True)',
    "server.serve_forever()",
  ];
  return startService({
    command: await ensureProgram(PYTHON),
    args: (port) => ["-c", program.join("\n"), String(port)],
    url: (port) => `http://127.0.0.1:${port}`,
    folder: await mkdtemp(join(tmpdir(), "oncegate-python-")),
    ready: /^Listening$/m,
    stopSignal: "SIGTERM",
  });
}
