import type { Contract, ContractChanges } from "./types.ts";

export function extend(base: Contract, changes: ContractChanges): Contract {
  return {
    ...base,
    ...changes,
    key: { ...base.key, ...changes.key },
    jobs: { ...base.jobs, ...changes.jobs },
    endings: {
      ...base.endings,
      ...changes.endings,
      answers: [...(changes.endings?.answers ?? []), ...base.endings.answers],
    },
    replay: { ...base.replay, ...changes.replay },
    limits: { ...base.limits, ...changes.limits },
    headers: { ...base.headers, ...changes.headers },
    errors: { ...base.errors, ...changes.errors },
  };
}
