import { decimalAmount, type Unit, unitName } from "../base/util/amounts.ts";
import type { Page } from "../base/util/cursor.ts";
import type { BaseContext, DeclaredCall } from "./declare.ts";

const MAX_CSV_ITEMS = 250_000;
/** Each page takes the request thread a few milliseconds. */
const PAGE_ITEMS = 250;

/** A number as it is to be written, with its trailing zeros. */
class Decimal {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. Numbers keep their sign. */
function cell(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (value instanceof Decimal) return value.text;
  if (typeof value === "number" || typeof value === "boolean") return `${value}`;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

export const csvLine = (cells: unknown[]) => `${cells.map(cell).join(",")}\r\n`;

/** What follows a list's own columns: the currency, and each amount in it. A row of an unknown API has neither. */
async function moneyColumns(money: NonNullable<DeclaredCall["csv"]>["money"], context: BaseContext) {
  if (!money) return { names: [], cellsOf: () => [] };
  const fixedApi = await money.apiOf?.(context);
  const units = new Map<unknown, Unit>(context.runtime.config.apis.map(({ name, unit }) => [name, unit]));
  function cellsOf(row: Record<string, unknown>) {
    const unit = units.get(fixedApi ?? row.api);
    const decimals = (money?.columns ?? []).map((column) => {
      const amount = row[column];
      return unit && typeof amount === "number" ? new Decimal(decimalAmount(amount, unit)) : null;
    });
    return [unit && unitName(unit), ...decimals];
  }
  return { names: ["currency", ...money.columns.map((column) => `${column}_decimal`)], cellsOf };
}

/** A whole list as a download. It is read a page at a time, as fast as the client takes it. */
export async function csvResponse(call: DeclaredCall, csv: NonNullable<DeclaredCall["csv"]>, context: BaseContext) {
  const read = async (cursor?: string) => {
    const input = { ...(context.input as object), limit: PAGE_ITEMS, cursor };
    return (await call.handler({ ...context, input })) as Page<Record<string, unknown>>;
  };
  // The first page is read before the answer starts, so that an error can still be told as one.
  const first = await read();
  const columns = csv.columns(context);
  const money = await moneyColumns(csv.money, context);

  async function* chunks(): AsyncGenerator<string, void, void> {
    yield csvLine([...columns, ...money.names]);
    for (let page = first, sent = page.data.length; ; sent += page.data.length) {
      const rows = page.data.flatMap((item) => csv.rows?.(item) ?? [item]);
      yield rows.map((row) => csvLine([...columns.map((column) => row[column]), ...money.cellsOf(row)])).join("");
      if (page.next_cursor === null) return;
      if (sent >= MAX_CSV_ITEMS) return yield csvLine([`Cut at ${sent} rows. Narrow the filters to get the rest.`]);
      page = await read(page.next_cursor);
    }
  }

  const source = chunks();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
  const filename = csv.filename(context).replace(/[^\w.-]/g, "_");
  const headers = {
    "content-type": "text/csv; charset=utf-8",
    "content-disposition": `attachment; filename="${filename}.csv"`,
  };
  return new Response(body, { headers });
}
