// A list that is loaded a page at a time, by its "Show more" button.

import { Notices } from "./notices.js";

export class PagedList {
  #list;
  #more;
  #loading;

  /** `block` holds the `.rows`, the `.more` button and a `.loading` place for faults. */
  constructor(block) {
    this.#list = block.querySelector(".rows");
    this.#more = block.querySelector(".more");
    this.#loading = new Notices(block.querySelector(".loading"), { scrolls: false });
  }

  /**
   * Start afresh. `getPage(cursor)` gives a page, with the `next` cursor if there is one, and
   * `rowsOf(page)` makes its items.
   */
  load(getPage, rowsOf) {
    const loadFrom = (cursor) =>
      this.#loading.load(
        () => getPage(cursor),
        (page) => {
          const rows = rowsOf(page);
          this.#list.append(...rows);
          // The button moves to the new end, or goes, so the keyboard continues from the new rows.
          if (cursor && rows.length) Object.assign(rows[0], { tabIndex: -1 }).focus({ preventScroll: true });
          this.#more.hidden = !page.next;
          this.#more.onclick = () => loadFrom(page.next);
        },
      );
    this.#list.replaceChildren();
    this.#more.hidden = true;
    return loadFrom();
  }
}
