import type { ReactNode } from "react";
import { CopyButton } from "./copy";
import { cx } from "./cx";
import { indentJson, JSON_TOKEN } from "./json";
import { Callout } from "./states";

/** Past this, colouring would make more elements than a page should hold. */
const MAX_COLOURED_CHARS = 50_000;

interface CodeProps {
  /** Names it for a screen reader, and its copy button. */
  label?: string;
  className?: string;
}

export function CodeBlock({
  text,
  label = "code",
  className,
  children,
}: CodeProps & { text: string; children?: ReactNode }) {
  return (
    <div className="relative min-w-0">
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        tabIndex={0}
        className={cx(
          "wrap-anywhere max-h-96 overflow-auto whitespace-pre-wrap rounded-md bg-sunken py-2.5 pr-10 pl-3 max-sm:text-xs",
          className,
        )}
      >
        {children ?? text}
      </pre>
      <CopyButton text={text} label={`Copy ${label}`} className="absolute top-2 right-2" />
    </div>
  );
}

function colour(json: string): ReactNode[] {
  return [...json.matchAll(JSON_TOKEN)].map(({ 0: token, index }) => {
    if (!/^["\w-]/.test(token)) return token;
    const tone = json[index + token.length] === ":" ? "text-muted" : token.startsWith('"') ? "text-good" : "text-info";
    return (
      <span key={index} className={tone}>
        {token}
      </span>
    );
  });
}

/** A `value`, or a body as `text`: JSON is indented and coloured, and anything else shown as it is. */
export function JsonView({ value, text, ...props }: CodeProps & { value?: unknown; text?: string }) {
  const source = text ?? JSON.stringify(value) ?? "";
  const json = indentJson(source);
  return (
    <CodeBlock text={json ?? source} {...props}>
      {json && json.length <= MAX_COLOURED_CHARS ? colour(json) : undefined}
    </CodeBlock>
  );
}

/** A secret that the server will not show again. A replayed answer lacks it. */
export function Secret({ secret, label = "secret" }: { secret: string | undefined; label?: string }) {
  if (!secret)
    return <Callout tone="warn">This {label} was shown once and is not kept. Make another in its place.</Callout>;
  return (
    <div className="grid grid-cols-1 gap-2" data-testid="secret">
      <CodeBlock text={secret} label={label} />
      <Callout tone="warn">Copy this {label} now. It will not be shown again.</Callout>
    </div>
  );
}
