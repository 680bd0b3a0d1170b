import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { asCurl } from "./curl.ts";

/** The arguments that a shell would hand to curl. */
const argumentsOf = (command) =>
  execFileSync("sh", ["-c", `curl() { printf '%s\\0' "$@"; }\n${command}`], {
    env: { API_KEY: "secret", GATEWAY_URL: "https://api.test" },
  })
    .toString()
    .split("\0")
    .slice(0, -1);

test("a customer's text reaches curl as it is, whatever it holds", () => {
  const text = 'it\'s $(echo a) `echo b` "c" \\n ! \u001b[201~\r\n é';
  const body = { kind: "text", text: `@${text}`, truncated: false };
  const request = { method: "POST", origin: "http://gate.test", target: "/a?b[]='c'", contentType: "text/plain" };
  const command = asCurl({ ...request, credential: "bearer", key: "k'$HOME", body });

  expect(command).not.toMatch(/[^\P{Cc}\n]/u);
  expect(argumentsOf(command)).toEqual([
    ...["--globoff", "-X", "POST", "http://gate.test/a?b[]='c'"],
    ...["-H", "Authorization: Bearer secret", "-H", "Idempotency-Key: k'$HOME", "-H", "Content-Type: text/plain"],
    ...["--data-raw", `@${text}`],
  ]);
});

test("what is not known is left to a variable or a file", () => {
  const request = { origin: null, target: "/a", credential: null, key: null, contentType: null };
  expect(argumentsOf(asCurl({ ...request, method: "HEAD", body: null }))).toEqual(["--head", "https://api.test/a"]);
  expect(argumentsOf(asCurl({ ...request, method: "PUT", body: "unknown" })).slice(-2)).toEqual([
    "--data-binary",
    "@body",
  ]);
});
