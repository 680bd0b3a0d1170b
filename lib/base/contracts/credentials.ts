import { type HeaderMap, header } from "../http/message.ts";

/** One way in which a request can carry an API key. */
interface Place {
  header: "authorization" | "x-api-key";
  /** The header as people write it, with the API key left to `secret`. */
  line(secret: string): string;
  /** What in the header's value may be the API key. */
  read(value: string): string[];
  /** As an OpenAPI security scheme. */
  scheme: object;
}

const after = (pattern: RegExp) => (value: string) => pattern.exec(value)?.slice(1, 2) ?? [];

/** The API key is the user name at Stripe, and the password at others. */
function readBasic(value: string): string[] {
  const encoded = /^basic\s+(\S+)$/i.exec(value)?.[1];
  if (!encoded) return [];
  const [user = "", ...password] = Buffer.from(encoded, "base64").toString("latin1").split(":");
  return [user, password.join(":")].filter((part) => part !== "");
}

export const CREDENTIALS = {
  bearer: {
    header: "authorization",
    line: (secret) => `Authorization: Bearer ${secret}`,
    read: after(/^bearer\s+(.+)$/i),
    scheme: { type: "http", scheme: "bearer" },
  },
  "x-api-key": {
    header: "x-api-key",
    line: (secret) => `X-API-Key: ${secret}`,
    read: (value) => (value ? [value] : []),
    scheme: { type: "apiKey", in: "header", name: "X-API-Key" },
  },
  basic: {
    header: "authorization",
    line: (secret) => `Authorization: Basic base64(${secret}:)`,
    read: readBasic,
    scheme: { type: "http", scheme: "basic", description: "The API key is the user name, with no password." },
  },
  token: {
    header: "authorization",
    line: (secret) => `Authorization: Token ${secret}`,
    // Django writes `Token KEY`, and Rails `Token token="KEY"`.
    read: after(/^token\s+(?:token=)?"?([^"]+)/i),
    scheme: { type: "apiKey", in: "header", name: "Authorization", description: "`Token`, a space and the API key." },
  },
} satisfies Record<string, Place>;

export type Credential = keyof typeof CREDENTIALS;
export const CREDENTIAL_NAMES = Object.keys(CREDENTIALS) as Credential[];

/** What a request carries in one place that may be an API key. */
export function secretsIn(headers: Partial<HeaderMap>, place: Credential): string[] {
  const value = header(headers, CREDENTIALS[place].header);
  return value === undefined ? [] : CREDENTIALS[place].read(value);
}

/** A header's value with whatever it encodes beside it, for checking that no API key is passed on. */
export const revealed = (value: string) => [value, ...readBasic(value)].join(" ");

/** The option and its value by which curl sends an API key. */
export const curlCredential = (place: Credential, secret: string): [option: string, value: string] =>
  place === "basic" ? ["-u", `${secret}:`] : ["-H", CREDENTIALS[place].line(secret)];
