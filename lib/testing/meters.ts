/** What tests ask of the books, through `ops`, which may be a gate's or a server's. */
export const booksOf = (ops, customerId) => ({
  /** Oldest first. */
  charges: async () => (await ops(`GET /customers/${customerId}/ledger?kind=charge`)).json.data.reverse(),
  attention: async () => (await ops("GET /attention")).json.items.filter(({ type }) => /^(usage|charge)\./.test(type)),
  problems: async () => (await ops("GET /check")).json.problems,
});
