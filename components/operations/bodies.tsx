import type { ReactNode } from "react";
import { Card, JsonView, KeyValues, plural, StatusCode } from "@/components/ui";
import type { OperationFile } from "./types";

type Message = NonNullable<OperationFile["stored_request"] | OperationFile["stored_answer"]>;

export function StoredBodies({
  file: { stored_request: request, stored_answer: answer },
  isHeld,
}: {
  file: OperationFile;
  isHeld?: boolean;
}) {
  const use = isHeld ? "What the service said, which leaves its outcome unknown." : "What a retry gets.";
  return (
    <>
      {request && (
        <Stored title="Stored request" description="What a retry must repeat. Secrets are masked." message={request}>
          <code>
            {request.method} {request.path}
          </code>
        </Stored>
      )}
      {answer && (
        <Stored title="Stored answer" description={`${use} Secrets are masked.`} message={answer}>
          <StatusCode status={answer.status} />
        </Stored>
      )}
    </>
  );
}

function remarkOn({ body, body_omitted }: Message): string | undefined {
  if (body_omitted) return "The body was too large to keep, or was cut short.";
  if (!body) return "No body.";
  if (body.kind === "binary") return `${plural(body.bytes, "byte")} that are not text.`;
  if (body.truncated) return `This is the start of ${plural(body.bytes, "byte")}.`;
  return body.kind === "multipart" ? "A multipart form, shown by part." : undefined;
}

function Stored(props: { title: string; description: string; message: Message; children: ReactNode }) {
  const { title, description, message, children } = props;
  const headers = Object.keys(message.headers).length;
  const remark = remarkOn(message);
  return (
    <Card title={title} description={description}>
      <p className="wrap-anywhere">{children}</p>
      {message.body?.text && <JsonView label={title.toLowerCase()} text={message.body.text} />}
      {remark && <p className="text-muted">{remark}</p>}
      {headers > 0 && (
        <details>
          <summary className="w-fit text-muted">{plural(headers, "header")}</summary>
          <div className="mt-2 font-mono text-xs">
            <KeyValues items={message.headers} />
          </div>
        </details>
      )}
    </Card>
  );
}
