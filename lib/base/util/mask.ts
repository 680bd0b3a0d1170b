export const MASK = "••••••";

/** Whole words, with anything but letters and digits between them. */
const SECRET_WORDS =
  /(?<![a-z0-9])(pass(word|wd|phrase|code)?|pwd|secrets?|tokens?|authorization|credentials?|cookie|signature|sig|jwt|otp|pin|cv[cv]2?|pan|ssn|iban|(api|private|access|secret|auth|license)[^a-z0-9]*keys?|(card|cc|account|routing)[^a-z0-9]*(number|num|no)|credit[^a-z0-9]*card)(?![a-z0-9])/;

/** Exact, unlike the masking below: a backend's own `catalog_…` key must not be taken for one of ours. */
export const holdsOwnSecret = (text: string) => /\bog(ops|ses|link)?_[0-9a-z]{40}\b/.test(text);

/** Judges a name or a path in any spelling: `cardNumber`, `card[number]`, `body.card.number`. */
export const looksSecret = (name: string) =>
  SECRET_WORDS.test(/[A-Z\x80-\uffff]/.test(name) ? name.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase() : name);

/** A copy of a JSON value without the values whose names look secret. */
export function maskSecrets(value: unknown, path = ""): unknown {
  if (path && looksSecret(path)) return MASK;
  // Only the end of the parent's name is carried down, for the likes of `card: { number }`. Every member is judged
  // with it, so its length must not be the caller's to choose.
  return maskWithin(value, path.slice(path.lastIndexOf(".") + 1).slice(-32));
}

function maskWithin(value: unknown, parent: string): unknown {
  if (Array.isArray(value)) return value.map((item) => maskWithin(item, parent));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, maskSecrets(item, `${parent}.${name}`)]),
  );
}

/** The same for the query in a path, where a bare `key` or `auth` is a credential too, as are our own secrets. */
export function maskTarget(target: string): string {
  if (!target.includes("?") && !target.includes("og")) return target;
  return target
    .replace(/([?&])([^=&?]*)=[^&]*/g, (pair, joint: string, name: string) =>
      looksSecret(name.replace(/%[0-9a-f]{2}/gi, "_")) || /^(key|auth)$/i.test(name) ? `${joint}${name}=${MASK}` : pair,
    )
    .replace(/og[a-z]{0,12}_[0-9a-z]{40}/g, MASK);
}
