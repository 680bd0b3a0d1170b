import { useState } from "react";

/** For a DataTable's checkboxes. A row that has left the list, by a filter or a change, is no longer selected. */
export function useSelection(rows: readonly { id: string }[] = []) {
  const [ticked, onChange] = useState<string[]>([]);
  const ids = rows.map(({ id }) => id).filter((id) => ticked.includes(id));
  return { selection: { ids, onChange }, clear: () => onChange([]) };
}
