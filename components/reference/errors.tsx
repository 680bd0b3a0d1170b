import { StatusCode } from "@/components/ui/badge";
import { JsonView } from "@/components/ui/code";
import type { ErrorEntry } from "@/lib/reference/types";
import { Prose } from "./blocks";

/** An error's link ends in its code, in the contract's spelling or the catalog's, and lights up its entry. */
export function Errors({ errors }: { errors: ErrorEntry[] }) {
  return (
    <div className="divide-y overflow-clip rounded-lg border bg-surface">
      {errors.map(({ code, aliases, cases }) => (
        <article
          key={code}
          id={code}
          className="relative grid scroll-mt-24 gap-x-6 gap-y-1 px-4 py-3 target:bg-accent-soft has-[:target]:bg-accent-soft sm:grid-cols-[15rem_minmax(0,1fr)]"
        >
          {aliases.map((alias) => (
            <span key={alias} id={alias} className="absolute top-0 scroll-mt-24" />
          ))}
          <h3 className="wrap-anywhere font-medium">
            <a href={`#${code}`} className="hover:underline">
              <code>{code}</code>
            </a>
          </h3>
          <div className="grid gap-3">
            {cases.map(({ kind, status, description, retry, example }) => (
              <div key={kind} className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1">
                <StatusCode status={status} />
                <p>{description}</p>
                <p className="col-start-2 text-muted text-xs">
                  <Prose text={kind === code ? retry : `${retry} · \`Oncegate-Error: ${kind}\``} />
                </p>
                <details className="col-start-2">
                  <summary className="w-fit text-muted text-xs">An example</summary>
                  <div className="mt-2">
                    <JsonView value={example} label={`an example of ${code}`} />
                  </div>
                </details>
              </div>
            ))}
          </div>
        </article>
      ))}
    </div>
  );
}
