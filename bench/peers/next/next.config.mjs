import { fileURLToPath } from "node:url";

// Next.js itself is the checkout's, so the build must be allowed to reach that far up.
export default { turbopack: { root: fileURLToPath(new URL("../../..", import.meta.url)) }, poweredByHeader: false };
