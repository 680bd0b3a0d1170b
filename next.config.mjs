/** Pages load nothing from another host but a portal's logo, and no other page may frame them. */
const policy = (/** @type {string} */ images) =>
  [
    "default-src 'self'",
    `script-src 'self' 'unsafe-inline'${process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : ""}`,
    "style-src 'self' 'unsafe-inline'",
    `img-src ${images} data:`,
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");

/**
 * @param {string} source
 * @param {string} images
 */
const pageHeaders = (source, images) => ({
  source,
  headers: [
    { key: "Content-Security-Policy", value: policy(images) },
    { key: "Referrer-Policy", value: "same-origin" },
    { key: "X-Content-Type-Options", value: "nosniff" },
  ],
});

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
    pageHeaders("/:page(dashboard|reference)/:rest*", "'self'"),
    pageHeaders("/portal/:rest*", "*"),
  ],
};
