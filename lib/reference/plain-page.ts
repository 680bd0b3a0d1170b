import { html, raw } from "hono/html";
import type { Block, ErrorEntry, Prose, Reference } from "./types.ts";

const STYLE = `:root { color-scheme: light dark; font: 15px/1.55 system-ui, sans-serif }
body { max-width: 50rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
table { border-collapse: collapse } th, td { padding: .4rem 1rem .4rem 0; border-bottom: 1px solid #8884; text-align: left }
pre { padding: .75rem; background: #8882; white-space: pre-wrap } h3:target, h3:has(:target) { background: #fc04 }`;

const prose = (text: Prose) => text.split("`").map((part, i) => (i % 2 ? html`<code>${part}</code>` : part));

function block(given: Block) {
  if (typeof given === "string") return html`<p>${prose(given)}</p>`;
  if ("code" in given) return html`<pre>${given.code}</pre>`;
  const rows = given.rows.map((row) => html`<tr>${row.map((cell) => html`<td>${prose(cell)}</td>`)}</tr>`);
  return html`<table><tr>${given.columns.map((column) => html`<th>${column}</th>`)}</tr>${rows}</table>`;
}

const error = ({ code, aliases, cases }: ErrorEntry) =>
  html`<h3 id="${code}">${aliases.map((alias) => html`<span id="${alias}"></span>`)}<code>${code}</code></h3>
    ${cases.map(({ status, description, retry, example }) => [block(`${status}. ${description} (${retry}.)`), block({ label: code, code: JSON.stringify(example) })])}`;

/** The reference without Next.js, so that the links in an embedded gateway's errors land somewhere too. */
export function plainPage({
  name,
  title,
  summary,
  baseUrl,
  topics,
  endpoints,
  aboutErrors,
  errors,
}: Reference): string {
  const rows = endpoints.map(({ method, path, summary, facts, ownErrors = [] }) => [
    `\`${method} ${path}\``,
    summary,
    [
      ...facts.map((fact) => `${fact}.`),
      ...ownErrors.map(({ status, code, description }) => `${status} \`${code}\`: ${description}`),
    ].join(" "),
  ]);
  return `${html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${title}</title><link rel="icon" href="data:,"><style>${raw(STYLE)}</style>
<main><h1>${title}</h1>${block(summary)}
<p><code>${baseUrl}</code> · <a href="/reference/${name}/openapi.json">OpenAPI document</a></p>
${topics.map(({ id, title, blocks }) => html`<h2 id="${id}">${title}</h2>${blocks.map(block)}`)}
<h2 id="routes">Routes</h2>${block({ columns: ["Route", "Summary", "Notes"], rows })}
<h2 id="errors">Errors</h2>${aboutErrors.map(block)}${errors.map(error)}</main></html>`}`;
}
