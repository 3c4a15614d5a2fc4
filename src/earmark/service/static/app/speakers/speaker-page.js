// All that is held on one name.

import { element } from "../../dom.js";
import { findSpeaker } from "../api.js";
import { fact, isolated } from "../markup.js";
import { Notices } from "../notices.js";
import { Page } from "../page.js";
import { moment, seconds, zonedMoment } from "../wording.js";
import { erase, lockBadge, unlock } from "./actions.js";
import { Groups } from "./groups.js";
import { History } from "./history.js";
import { Takes } from "./takes.js";

export class SpeakerPage extends Page {
  #name;
  // A failure to refresh is told apart from the change that called for it.
  #loading = new Notices(this.find(".loading"), { scrolls: false });
  #takes = new Takes(this.find(".takes"), () => this.#load());
  #groups = new Groups(this.find(".groups"), () => this.#load());
  #history = new History(this.find(".history"));

  constructor() {
    super("speaker", "speakers");
    this.find(".unlock").addEventListener("click", () => unlock(this.#name, this.result, () => this.#load()));
    this.find(".erase").addEventListener("click", () => erase(this.#name, this.result, () => this.#startOver()));
  }

  enter(name) {
    if (!name) return location.replace("#speakers");
    this.#name = name;
    this.find("h1").replaceChildren(isolated(name));
    this.#startOver();
  }

  #startOver() {
    for (const part of this.section.querySelectorAll(".held, .absent")) part.hidden = true;
    this.#takes.notices.clear();
    this.#groups.notices.clear();
    this.#load();
  }

  #load() {
    const name = this.#name;
    this.#loading.load(() => findSpeaker(name), (speaker) => this.#show(speaker));
    this.#history.load(name);
  }

  #show(speaker) {
    for (const part of this.section.querySelectorAll(".held")) part.hidden = !speaker;
    this.find(".absent").hidden = Boolean(speaker);
    if (!speaker) return;
    const { locked_seconds, speech_seconds, method, created, consent, expires } = speaker;
    this.find(".facts").replaceChildren(
      fact("Lock", locked_seconds > 0 ? lockBadge(locked_seconds) : "Not locked"),
      fact("Voiceprint", `${seconds(speech_seconds)} of speech, by ${method}`),
      fact("Enrolled", moment(created)),
      fact("Consent", element("span", { dir: "auto" }, consent ?? "No note")),
      fact("Expires", expires ? zonedMoment(expires) : "Never"),
    );
    this.#takes.show(speaker);
    this.#groups.show(speaker);
  }
}
