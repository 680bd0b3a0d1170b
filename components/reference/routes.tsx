import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, StatusCode } from "@/components/ui/badge";
import { CodeBlock } from "@/components/ui/code";
import type { Tone } from "@/components/ui/tones";
import type { JsonSchema } from "@/lib/base/config/json-schema";
import { curlOf } from "@/lib/reference/curl";
import { fieldsOf } from "@/lib/reference/schemas";
import type { Endpoint, Reference } from "@/lib/reference/types";
import { Prose } from "./blocks";

const METHOD_TONES: Record<string, Tone> = { GET: "info", POST: "good", PUT: "warn", PATCH: "warn", DELETE: "bad" };

export function Routes({ reference }: { reference: Reference }) {
  const { endpoints } = reference;
  const groups = [...new Set(endpoints.map(({ group }) => group))];
  return groups.map((group) => (
    <div key={group} className="grid grid-cols-1 gap-1.5">
      {groups.length > 1 && <h3 className="eyebrow">{group}</h3>}
      <div className="divide-y overflow-clip rounded-lg border bg-surface">
        {endpoints
          .filter((endpoint) => endpoint.group === group)
          .map((endpoint) => (
            <Route key={endpoint.method + endpoint.path} reference={reference} endpoint={endpoint} />
          ))}
      </div>
    </div>
  ));
}

function Route({ reference, endpoint }: { reference: Reference; endpoint: Endpoint }) {
  const { method, path, summary, facts, query, body, content, successes, ownErrors = [] } = endpoint;
  const status = successes[0]?.status;
  return (
    <details className="group">
      <summary className="flex list-none items-start gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken/60">
        <Badge tone={METHOD_TONES[method]} className="min-w-14 justify-center">
          {method}
        </Badge>
        <span className="min-w-0 flex-1 flex-wrap justify-between gap-x-6 max-sm:grid sm:flex">
          <code className="wrap-anywhere font-medium">{path}</code>
          <span className="text-muted">{summary}</span>
        </span>
        <ChevronRight className="mt-0.5 size-4 shrink-0 text-muted group-open:rotate-90" />
      </summary>
      <div className="grid grid-cols-1 gap-4 px-4 pt-1 pb-4">
        <p className="leading-normal">
          <Prose text={facts.map((fact) => `${fact}.`).join(" ")} />
        </p>
        <CodeBlock text={curlOf(reference, endpoint)} label={`the command for ${method} ${path}`} />
        <Fields title="Query" schema={query} />
        <Fields title="Body" schema={body === "any" ? null : body?.schema} />
        <Fields
          title={status === "2XX" ? "Answer" : `Answer, ${status}`}
          schema={content["application/json"]}
          isAnswer
        />
        {ownErrors.length > 0 && (
          <Terms title="Its own errors">
            {ownErrors.map(({ status, code, description }) => (
              <div key={`${status} ${code} ${description}`}>
                <dt className="wrap-anywhere">
                  <StatusCode status={status} /> <code>{code}</code>
                </dt>
                <dd className="text-muted">
                  <Prose text={description} />
                </dd>
              </div>
            ))}
          </Terms>
        )}
      </div>
    </details>
  );
}

function Fields({ title, schema, isAnswer }: { title: string; schema?: JsonSchema | null; isAnswer?: boolean }) {
  const fields = schema ? fieldsOf(schema) : [];
  if (fields.length === 0) return null;
  return (
    <Terms title={title}>
      {fields.map(({ name, type, required, notes }) => (
        <div key={name}>
          <dt className="wrap-anywhere">
            <code>{name}</code> {required && !isAnswer && <span className="text-clash text-xs">required</span>}
          </dt>
          <dd className="text-muted">
            <span className="mr-1.5 text-ink">{type}</span> <Prose text={notes} />
          </dd>
        </div>
      ))}
    </Terms>
  );
}

const Terms = ({ title, children }: { title: string; children: ReactNode }) => (
  <div>
    <p className="eyebrow border-b pb-1">{title}</p>
    <dl className="divide-y *:grid *:gap-x-4 *:py-1.5 sm:*:grid-cols-[15rem_minmax(0,1fr)]">{children}</dl>
  </div>
);
