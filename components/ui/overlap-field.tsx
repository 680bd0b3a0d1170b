import { Field, Select } from "./form";

const OVERLAPS = [
  { value: "0", label: "At once" },
  { value: "3600", label: "In an hour" },
  { value: "86400", label: "In 24 hours" },
  { value: "604800", label: "In 7 days" },
];

/** How long a secret that is rolled goes on working. */
export const OverlapField = () => (
  <Field label="The old one stops" hint="Leave time to deploy the new one, unless the old one has leaked.">
    <Select name="overlap_seconds" options={OVERLAPS} defaultValue="86400" />
  </Field>
);
