// Who is enrolled, and who is locked.

import { element } from "../../dom.js";
import { call } from "../api.js";
import { isolated, speakerLink } from "../markup.js";
import { Page } from "../page.js";
import { PagedList } from "../paged-list.js";
import { counted } from "../wording.js";
import { ListRow } from "./list-row.js";

const PAGE_SIZE = 50;
const TYPING_MS = 200;

export class ListPage extends Page {
  #list = new PagedList(this.section);
  #typing;
  #filter;
  // The row whose speaker's own page was opened from here.
  #opened = null;

  constructor() {
    super("speakers");
    this.onSubmit(() => this.#load());
    this.form.addEventListener("input", () => {
      clearTimeout(this.#typing);
      this.#typing = setTimeout(() => this.#load(), TYPING_MS);
    });
  }

  /** `#speakers/locked` starts with that filter on. */
  enter(filter, previous) {
    const isReturn = this.#opened && previous !== this && previous.tab === this.tab;
    if (isReturn) return this.#opened.refresh();
    this.form.reset();
    this.fields.locked.checked = filter === "locked";
    this.#load();
  }

  focus() {
    if (this.#opened) this.#opened.focus();
    else super.focus();
    this.#opened = null;
  }

  #load() {
    clearTimeout(this.#typing);
    this.#opened = null;
    const filter = (this.#filter = { search: this.fields.search.value.trim(), locked: this.fields.locked.checked });
    let count;
    const showCount = (now) => this.find(".total").replaceChildren(...totalWords((count = now), filter));
    const rowOf = (speaker) => {
      let isCounted = true;
      const row = new ListRow(speaker, (now) => {
        if (!isCounted || (now && (!filter.locked || now.locked_seconds > 0))) return;
        isCounted = false;
        if (this.#filter === filter) showCount(count - 1);
      });
      row.item.addEventListener("click", ({ target }) => {
        if (target.closest("a")) this.#opened = row;
      });
      return row.item;
    };
    this.find(".total").replaceChildren();
    this.#list.load(
      (after) => call("GET", "speakers", { options: { ...filter, after, limit: PAGE_SIZE } }),
      ({ speakers, total }) => {
        showCount(total);
        return speakers.map(rowOf);
      },
    );
  }
}

function totalWords(total, { search, locked }) {
  const speakers = counted(total, locked ? "locked speaker" : "speaker");
  const quoted = ["“", isolated(search), "”"];
  if (total) return search ? [speakers, total === 1 ? " matches " : " match ", ...quoted] : [speakers];
  if (locked) return search ? ["No locked speaker matches ", ...quoted, "."] : ["No enrolled name is locked."];
  if (!search) return ["Nobody is enrolled. ", element("a", { href: "#enrol" }, "Enrol a speaker"), "."];
  const history = speakerLink(search, "look for this exact name in the audit trail");
  return ["No enrolled name matches ", ...quoted, ". Try a shorter part of it, or ", history, "."];
}
