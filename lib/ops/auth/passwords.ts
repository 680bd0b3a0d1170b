import { scrypt, timingSafeEqual } from "node:crypto";
import { sha256 } from "../../util/hash.ts";

/** One of OWASP's settings for scrypt: the one that takes 16 MiB, so that several at once fit a small machine. */
const COST = { N: 2 ** 14, r: 8, p: 5 };

export const slowHash = (text: string, salt: string, cost = COST) =>
  new Promise<string>((resolve, reject) => {
    scrypt(text, salt, 32, cost, (error, key) => (error ? reject(error) : resolve(key.toString("hex"))));
  });

/** Takes as long whatever the two have in common. */
export const isSameSecret = (a: string, b: string) => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));
