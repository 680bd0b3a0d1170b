import { formatCount, humanize, pagePath, Stat, Stats, type Tone } from "@/components/ui";
import { MAX_COUNTED } from "@/lib/ops/vocabulary";

interface StatusCountsProps<Status extends string> {
  page: string;
  /** Each figure links to its rows under these filters. */
  filters: Record<string, string | undefined>;
  statuses: readonly Status[];
  tones: Record<Status, Tone>;
  counts: Record<Status, number> | undefined;
}

const shown = (count: number | undefined) =>
  count === undefined ? "–" : `${formatCount(count)}${count < MAX_COUNTED ? "" : "+"}`;

export function StatusCounts<Status extends string>(props: StatusCountsProps<Status>) {
  const { page, filters, statuses, tones, counts } = props;
  return (
    <Stats>
      {statuses.map((status) => (
        <Stat
          key={status}
          label={humanize(status)}
          tone={tones[status]}
          value={shown(counts?.[status])}
          href={pagePath(page, { ...filters, status })}
        />
      ))}
    </Stats>
  );
}
