import type { Block, Reference } from "../types.ts";

const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

function markdown(block: Block): string {
  if (typeof block === "string") return block;
  if ("code" in block) return `\`\`\`\n${block.code}\n\`\`\``;
  return [block.columns, block.columns.map(() => "---"), ...block.rows].map(row).join("\n");
}

/** The page's topics, for tools that show only the document. */
export const descriptionOf = ({ summary, topics }: Reference) =>
  [summary, ...topics.flatMap(({ title, blocks }) => [`## ${title}`, ...blocks.map(markdown)])].join("\n\n");
