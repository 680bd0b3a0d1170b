import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { sha256 } from "../../base/util/hash.ts";

/** One of OWASP's settings for scrypt: the one that takes 16 MiB, so that several at once fit a small machine. */
const COST = { N: 2 ** 14, r: 8, p: 5 };

export const slowHash = (text: string, salt: string, cost = COST) =>
  new Promise<string>((resolve, reject) => {
    scrypt(text, salt, 32, cost, (error, key) => (error ? reject(error) : resolve(key.toString("hex"))));
  });

/** Takes as long whatever the two have in common. */
export const isSameSecret = (a: string, b: string) => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));

/** The cost is stored with each hash, so that raising it leaves older ones usable. */
export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return ["scrypt", COST.N, COST.r, COST.p, salt, await slowHash(password.normalize("NFKC"), salt)].join(":");
}

/** With no hash it takes as long, so that its timing does not tell which accounts exist. */
export async function verifyPassword(password: string, stored: string | undefined): Promise<boolean> {
  const [, N = COST.N, r = COST.r, p = COST.p, salt = "", hash = ""] = stored?.split(":") ?? [];
  const cost = { N: Number(N), r: Number(r), p: Number(p) };
  return isSameSecret(await slowHash(password.normalize("NFKC"), salt, cost), hash);
}
