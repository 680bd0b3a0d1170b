/** What a case found: a table whose first row is its header, and how that stands against the targets. */
export interface Report {
  table: string[][];
  verdicts: string[];
}

export function figure(value: number, decimals = 0): string {
  if (!Number.isFinite(value)) return "-";
  return value.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function atLeast(label: string, value: number, target: number, unit: string): string {
  return `${label}: ${figure(value, 2)}${unit}, target at least ${target}${unit}: ${value >= target ? "met" : "MISSED"}`;
}

export function atMost(label: string, value: number, target: number, unit: string): string {
  return `${label}: ${figure(value, 2)}${unit}, target at most ${target}${unit}: ${value <= target ? "met" : "MISSED"}`;
}

/** Markdown, aligned so that it also reads in a terminal. */
export function render({ table, verdicts }: Report): string {
  const [header = [], ...rows] = table;
  const widths = header.map((_, column) => Math.max(3, ...table.map((row) => row[column]?.length ?? 0)));
  const rule = widths.map((width, column) => (column === 0 ? "-" : ":").padStart(width, "-"));
  const line = (row: string[]) => {
    const cells = widths.map((width, column) => (row[column] ?? "")[column === 0 ? "padEnd" : "padStart"](width));
    return `| ${cells.join(" | ")} |`;
  };
  return [...[header, rule, ...rows].map(line), "", ...verdicts.map((verdict) => `- ${verdict}`)].join("\n");
}
