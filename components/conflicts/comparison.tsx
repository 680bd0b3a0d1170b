import type { OpsOutput } from "@/components/ops";
import { cx, Empty, IdLink } from "@/components/ui";
import { FieldValue } from "./change";

const CELL = "wrap-anywhere px-2.5 py-1.5 text-left align-baseline first:pl-4 last:pr-4 max-md:p-0!";
/** On a phone the field's name goes above its two values. */
const ROW = "max-md:grid max-md:grid-cols-2 max-md:gap-x-3 max-md:px-4 max-md:py-1.5";

/** A conflict's two requests side by side, a field to a row. */
export function Comparison({
  request,
}: {
  request: Pick<OpsOutput<"GET /requests/:id">, "id" | "first_request_id" | "comparison">;
}) {
  const fields = request.comparison ?? [];
  if (!fields.some(({ changed }) => changed)) {
    return (
      <Empty title="The difference was not recorded">The requests differ, but not in a field that can be shown.</Empty>
    );
  }
  return (
    <table aria-label="The two requests" className="w-full table-fixed">
      <thead className="border-b bg-canvas">
        <tr className={cx(ROW, "eyebrow")}>
          <th scope="col" className={cx(CELL, "w-[30%] font-medium max-md:sr-only")}>
            Field
          </th>
          <th scope="col" className={cx(CELL, "font-medium")}>
            First <IdLink id={request.first_request_id} />
          </th>
          <th scope="col" className={cx(CELL, "font-medium")}>
            Refused <IdLink id={request.id} />
          </th>
        </tr>
      </thead>
      <tbody className="divide-y">
        {fields.map((field, i) => (
          <tr key={i} className={cx(ROW, field.changed ? "bg-clash-soft/50" : "text-muted")}>
            <th
              scope="row"
              className={cx(CELL, "col-span-2", field.changed ? "font-medium text-clash" : "font-normal")}
            >
              <code>{field.path}</code>
              {field.changed && <span className="sr-only">, changed</span>}
            </th>
            <td className={CELL}>
              <FieldValue field={field} side="before" />
            </td>
            <td className={CELL}>
              <FieldValue field={field} side="after" />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
