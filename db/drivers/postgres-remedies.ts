const REMEDIES: [RegExp, string][] = [
  [
    /altnames/,
    "Use the host name that the certificate has, or add uselibpqcompat=true&sslmode=verify-ca to the URL to check " +
      "only its CA",
  ],
  [
    /self.signed certificate|unable to (verify|get) .*certificate/,
    "Add sslrootcert=<the file of the server's CA> to the URL, or use sslmode=no-verify to encrypt without checking " +
      "the server",
  ],
  [/does not support SSL/, "Turn TLS on at the server, or use sslmode=disable in the URL"],
  [/Invalid URL|URI malformed/, "Percent-encode the user and the password in the URL"],
  [
    /timeout expired/,
    "Check the host and the firewall, or add connect_timeout=<seconds> to the URL if it is only slow",
  ],
  [/unsupported startup parameter/, "Take it out of the URL, and use ALTER ROLE … SET, which a pooler lets through"],
  [/statement pooling mode/, "Set the pooler's pool_mode to transaction or session"],
  [
    /^relation .* already exists/,
    "Give Oncegate a database of its own, or a schema of its own that is first in its role's search_path",
  ],
  [/no schema has been selected/, "Create the schema that the role's search_path names, and grant it USAGE on it"],
  [
    /permission denied for (schema|database)|must be owner of/,
    "Start once as the tables' owner, or a role that may create them. After that, rights to their rows are enough",
  ],
  [/permission denied for table/, "Grant the role SELECT, INSERT, UPDATE and DELETE on all of Oncegate's tables"],
];

/** Adds what to change to an error that comes of how PostgreSQL, its pooler or its URL is set up. */
export function withRemedy(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const remedy = REMEDIES.find(([pattern]) => pattern.test(error.message))?.[1];
  if (remedy && !error.message.endsWith(remedy)) error.message = `${error.message.replace(/[.:\s]+$/, "")}. ${remedy}`;
  return error;
}
