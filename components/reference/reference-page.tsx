import { ChevronLeft } from "lucide-react";
import { CopyButton } from "@/components/ui/copy";
import type { Reference } from "@/lib/reference/types";
import { Blocks, Section } from "./blocks";
import { Errors } from "./errors";
import { Routes } from "./routes";

/** Rendered on the server, so that its text and its anchors are in the HTML. */
export function ReferencePage({ reference }: { reference: Reference }) {
  const { name, title, summary, baseUrl, topics, aboutErrors, errors } = reference;
  const contents = [...topics, { id: "routes", title: "Routes" }, { id: "errors", title: "Errors" }];
  return (
    <div className="mx-auto grid max-w-[67rem] grid-cols-1 items-start gap-x-12 gap-y-6 px-4 py-6 sm:px-8 lg:grid-cols-[10rem_minmax(0,1fr)] lg:py-12">
      <nav aria-label="Contents" className="grid gap-2 lg:sticky lg:top-12">
        <a href="/reference" className="eyebrow -ml-1 inline-flex h-6 items-center hover:text-ink">
          <ChevronLeft className="size-3.5" />
          All APIs
        </a>
        <ul className="flex flex-wrap gap-x-4 lg:flex-col">
          {contents.map(({ id, title }) => (
            <li key={id}>
              <a href={`#${id}`} className="inline-block py-1 font-medium hover:text-accent">
                {title}
              </a>
            </li>
          ))}
        </ul>
      </nav>

      <main className="grid grid-cols-1 gap-12 pb-24">
        <header className="grid grid-cols-1 gap-3">
          <h1 className="wrap-anywhere font-semibold text-3xl tracking-tight">{title}</h1>
          <p className="text-base text-muted">{summary}</p>
          <div className="mt-1 flex flex-wrap items-center gap-x-5 gap-y-2">
            <div className="flex min-w-0 items-center gap-2 rounded-md border bg-surface py-1 pr-1 pl-3">
              <span className="eyebrow shrink-0">Base URL</span>
              <code className="wrap-anywhere">{baseUrl}</code>
              <CopyButton text={baseUrl} label="Copy the base URL" />
            </div>
            <a href={`/reference/${name}/openapi.json`} className="link">
              OpenAPI document
            </a>
          </div>
        </header>
        {topics.map(({ id, title, blocks }) => (
          <Section key={id} id={id} title={title}>
            <Blocks blocks={blocks} />
          </Section>
        ))}
        <Section id="routes" title="Routes">
          <Routes reference={reference} />
        </Section>
        <Section id="errors" title="Errors">
          <Blocks blocks={aboutErrors} />
          <Errors errors={errors} />
        </Section>
      </main>
    </div>
  );
}
