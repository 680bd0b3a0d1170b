import type { Step } from "./steps.ts";

/** A spend limit that is set after the upgrade must count what the month had been charged before it. */
export const monthSpend: Step = {
  title: "Adding up each customer's charges this month",
  async run(connection) {
    const run = (statement: string) => connection.execute(statement, []);
    // Not a later month, which only a wrong clock can have written, and which the books would then wait for.
    const thisMonth = new Date().toISOString().slice(0, 7);
    const month = (await run(`select max(month) from monthly_totals where month <= '${thisMonth}'`))[0]?.[0];
    if (!month) return;
    await run(`update customers set books_at = ${Date.parse(`${month}-01T00:00Z`)}, spent = totals.charged
      from (select customer_id, sum(charged) as charged from monthly_totals where month = '${month}' group by 1) as totals
      where totals.customer_id = customers.id`);
  },
};
