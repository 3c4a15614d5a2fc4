// The groups that a speaker is in.

import { element } from "../../dom.js";
import { call, segment } from "../api.js";
import { detail, isolated, paragraph, row, rowButton } from "../markup.js";
import { Notices } from "../notices.js";

export class Groups {
  #block;
  #onChange;
  #name;

  constructor(block, onChange) {
    this.#block = block;
    this.#onChange = onChange;
    this.notices = new Notices(block.querySelector(".result"));
    const form = block.querySelector("form");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const group = form.elements.group.value.trim();
      this.#change("POST", group, ["Added", " is now in "], () => form.reset());
    });
  }

  show({ name, groups }) {
    this.#name = name;
    const rows = groups.map((group) => {
      const leave = () => this.#change("DELETE", group, ["Removed", " is no longer in "], () => this.notices.focus());
      return row([isolated(group)], rowButton("Remove", `from ${group}`, leave));
    });
    this.#block.querySelector(".rows").replaceChildren(...(rows.length ? rows : [row([detail("In no group.")])]));
    this.#suggest();
  }

  /** The field works without suggestions, so a fault is not told. */
  async #suggest() {
    const { groups } = await call("GET", "groups").catch(() => ({ groups: {} }));
    const options = Object.keys(groups).map((value) => element("option", { value }));
    this.#block.querySelector("datalist").replaceChildren(...options);
  }

  #change(method, group, [title, words], onDone) {
    const name = this.#name;
    this.notices.attempt(async () => {
      await call(method, `groups/${segment(group)}/members`, { options: { name } });
      this.notices.tell("accept", title, paragraph(isolated(name), words, isolated(group), "."));
      onDone();
      this.#onChange();
    });
  }
}
