import type { ReactNode } from "react";
import { CodeBlock, JsonView } from "@/components/ui/code";
import type { Block, Table } from "@/lib/reference/types";

export function Prose({ text }: { text: string }) {
  return [...text.matchAll(/`([^`]+)`|[^`]+/g)].map(({ 0: words, 1: code, index }) =>
    code ? (
      <code key={index} className="wrap-anywhere rounded bg-sunken box-decoration-clone px-1 py-px text-ink">
        {code}
      </code>
    ) : (
      words
    ),
  );
}

export function Section({ id, title, children }: { id: string; title: string; children: ReactNode }) {
  return (
    <section id={id} aria-label={title} className="grid scroll-mt-6 grid-cols-1 gap-4">
      <h2 className="border-b pb-2 font-semibold text-lg tracking-tight">
        <a href={`#${id}`}>{title}</a>
      </h2>
      {children}
    </section>
  );
}

export function Blocks({ blocks }: { blocks: Block[] }) {
  return blocks.map((block) => {
    if (typeof block === "string") {
      return (
        <p key={block} className="text-[0.9375rem] leading-relaxed">
          <Prose text={block} />
        </p>
      );
    }
    if ("columns" in block) return <ProseTable key={block.columns.join()} {...block} />;
    const View = block.code.startsWith("{") ? JsonView : CodeBlock;
    return <View key={block.label} text={block.code} label={block.label} />;
  });
}

/** On a narrow screen each row is a block, whose cells name their columns. */
function ProseTable({ columns, rows }: Table) {
  return (
    <div className="overflow-x-auto rounded-lg border bg-surface">
      <table className="w-full text-left max-sm:block">
        <thead className="max-sm:sr-only">
          <tr className="border-b">
            {columns.map((column) => (
              <th key={column} scope="col" className="eyebrow px-4 py-2">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y max-sm:block">
          {rows.map(([name = "", ...cells]) => (
            <tr key={name} className="align-baseline max-sm:grid max-sm:gap-1 max-sm:px-4 max-sm:py-3">
              <th scope="row" className="font-medium sm:max-w-56 sm:px-4 sm:py-2.5">
                <Prose text={name} />
              </th>
              {cells.map((cell, i) => (
                <td key={columns[i + 1]} className="leading-normal sm:px-4 sm:py-2.5">
                  <span className="block text-muted text-xs sm:hidden">{columns[i + 1]}</span>
                  <Prose text={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
