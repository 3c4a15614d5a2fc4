// Names that probably share a voice. The search is slow in a large store, so it loads by itself.

import { call } from "../api.js";
import { detail, paragraph, row, speakerLink } from "../markup.js";
import { Notices } from "../notices.js";
import { counted, evidence } from "../wording.js";

const MOST_SHOWN = 50;
// The search shares the service's cores with verifications, so a long one is not started unasked.
const MOST_SPEAKERS_UNASKED = 2000;

export class Duplicates {
  #list;
  #offer;
  #searching;
  #notices;
  #request = null;

  constructor(block) {
    this.#list = block.querySelector(".rows");
    this.#offer = block.querySelector(".offer");
    this.#searching = block.querySelector(".searching");
    this.#notices = new Notices(block.querySelector(".result"), { scrolls: false });
    this.#offer.querySelector("button").addEventListener("click", () => this.#load());
    this.#searching.querySelector("button").addEventListener("click", () => this.cancel());
    // Each button goes once it is pressed.
    for (const line of [this.#offer, this.#searching]) line.addEventListener("click", () => this.#notices.focus());
  }

  begin(speakers) {
    this.#list.replaceChildren();
    this.#notices.clear();
    if (speakers > MOST_SPEAKERS_UNASKED) this.#offer.hidden = false;
    else this.#load();
  }

  cancel() {
    this.#request?.abort();
  }

  #load() {
    this.#offer.hidden = true;
    this.#notices.load(() => this.#search(), ({ duplicates }) => this.#show(duplicates));
  }

  async #search() {
    const request = (this.#request = new AbortController());
    this.#searching.hidden = false;
    try {
      return await call("GET", "duplicates", { signal: request.signal });
    } finally {
      if (request === this.#request) this.#searching.hidden = true;
    }
  }

  #show(duplicates) {
    const rows = duplicates.slice(0, MOST_SHOWN).map(({ names: [one, other], llr }) =>
      row([paragraph(speakerLink(one), " and ", speakerLink(other)), detail(`There is ${evidence(llr)}.`)]),
    );
    const hidden = duplicates.length - rows.length;
    if (hidden) rows.push(row([detail(`The command “earmark duplicates” lists ${counted(hidden, "more pair")}.`)]));
    this.#list.replaceChildren(...(rows.length ? rows : [row([detail("No two names seem to share a voice.")])]));
  }
}
