// The name on the enrol form, and the options that belong to that name alone.

export class EnrolOptions {
  #fields;
  #remark;
  #lastName = "";
  // False while a name is still being typed, so that options filled in before it are kept.
  #settled = false;

  /** `onEdit` runs at each change to the name, and `onSettle` once it has been typed. */
  constructor(form, { onEdit, onSettle }) {
    this.#fields = form.elements;
    this.#remark = form.querySelector(".remark");
    const settle = () => {
      if (this.#settled || !this.name) return;
      this.#lastName = this.name;
      this.#settled = true;
      onSettle();
    };
    // Not `change`, which an edit that is undone does not fire.
    this.#fields.speaker.addEventListener("blur", settle);
    form.addEventListener("submit", settle);
    form.querySelector("details").addEventListener("input", () => this.#remark.replaceChildren());
    this.#fields.speaker.addEventListener("input", () => {
      if (this.name === this.#lastName) return;
      if (this.#settled && Object.values(this.values).some(Boolean)) {
        this.clear();
        this.#remark.textContent = "The name changed, so these options were cleared.";
      }
      this.#lastName = this.name;
      this.#settled = false;
      onEdit();
    });
  }

  /** As the service keeps it. */
  get name() {
    return this.#fields.speaker.value.trim().normalize();
  }

  /** As if it had been typed. */
  set name(name) {
    this.#fields.speaker.value = name;
    this.#fields.speaker.dispatchEvent(new Event("input"));
    this.#fields.speaker.dispatchEvent(new Event("blur"));
  }

  get values() {
    const { consent, expires, replace } = this.#fields;
    return {
      replace: replace.checked,
      consent: consent.value.trim(),
      expires: expires.value && new Date(`${expires.value}T00:00`),
    };
  }

  clear() {
    const { consent, expires, replace } = this.#fields;
    consent.value = expires.value = "";
    replace.checked = false;
    this.#remark.replaceChildren();
  }
}
