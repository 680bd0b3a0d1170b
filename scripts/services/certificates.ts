import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { ensureProgram, type Program } from "./programs.ts";

export const OPENSSL: Program = { title: "OpenSSL", names: ["openssl"], debian: "openssl", conda: "openssl" };

/** Makes a private CA in `folder`, and a certificate from it for `name`, such as `DNS:localhost`. Returns the files. */
export async function makeCertificate(
  folder: string,
  name: string,
): Promise<{ ca: string; cert: string; key: string }> {
  const openssl = await ensureProgram(OPENSSL);
  const request = (args: string) => {
    const all = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes ${args}`;
    return promisify(execFile)(openssl, all.split(" "), { cwd: folder });
  };
  await request("-subj /CN=ca -keyout ca.key -out ca.crt");
  await request(
    `-subj /CN=server -keyout server.key -out server.crt -CA ca.crt -CAkey ca.key -addext subjectAltName=${name}`,
  );
  return { ca: join(folder, "ca.crt"), cert: join(folder, "server.crt"), key: join(folder, "server.key") };
}
