/**
 * A set of a table's fields. Equal sets are the same object, so rows with the same changes can be grouped by it, and
 * adding a field is one lookup once that step has been taken before.
 */
export class FieldSet<Field extends string> {
  /** In the table's order. */
  readonly fields: Field[];
  readonly #all: Field[];
  readonly #known: Map<string, FieldSet<Field>>;
  readonly #grown = new Map<string, FieldSet<Field>>();

  /** With `all` alone, the empty set. */
  constructor(all: Field[], fields: Field[] = [], known = new Map<string, FieldSet<Field>>()) {
    this.fields = fields;
    this.#all = all;
    this.#known = known.set(fields.join(), this);
  }

  /** A name that is no field of the table adds nothing. */
  with(name: string): FieldSet<Field> {
    let grown = this.#grown.get(name);
    if (!grown) {
      const fields = this.#all.filter((field) => field === name || this.fields.includes(field));
      grown = this.#known.get(fields.join()) ?? new FieldSet(this.#all, fields, this.#known);
      this.#grown.set(name, grown);
    }
    return grown;
  }
}
