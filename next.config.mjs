/** Pages load nothing from another host, and no other page may frame them. */
const POLICY = [
  "default-src 'self'",
  `script-src 'self' 'unsafe-inline'${process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : ""}`,
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");

/** @type {import("next").NextConfig} */
export default {
  // Either would have `next dev` write an AGENTS.md into the checkout.
  agentRules: false,
  experimental: { agentUpgrade: false },
  poweredByHeader: false,
  // Otherwise Next redirects an API's paths that end in a slash before the gateway sees them.
  skipTrailingSlashRedirect: true,
  // `npm run typecheck` does this, in a fraction of the time.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  headers: async () => [
    {
      source: "/:page(dashboard|reference)/:rest*",
      headers: [
        { key: "Content-Security-Policy", value: POLICY },
        { key: "Referrer-Policy", value: "same-origin" },
        { key: "X-Content-Type-Options", value: "nosniff" },
      ],
    },
  ],
};
