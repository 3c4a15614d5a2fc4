// A speaker in the list. Outcomes are told in the row itself, so that the list stays where it is.

import { element } from "../../dom.js";
import { findSpeaker } from "../api.js";
import { detail, paragraph, row, rowButton, speakerLink, strong } from "../markup.js";
import { Notices } from "../notices.js";
import { consentNote, day, seconds } from "../wording.js";
import { erase, lockBadge, unlock } from "./actions.js";

export class ListRow {
  item = element("li");
  #notices = new Notices();
  #name;
  #onChange;

  /** `onChange` gets the speaker each time that the row is drawn, or null once they are gone. */
  constructor(speaker, onChange) {
    this.#name = speaker.name;
    this.#onChange = onChange;
    this.item.append(this.#notices.area);
    this.#show(speaker);
  }

  focus() {
    this.item.querySelector("a")?.focus();
  }

  /** Catch up with what was done on the speaker's own page. */
  refresh() {
    this.#notices.load(
      () => findSpeaker(this.#name),
      (speaker) => {
        const hadFocus = this.item.contains(document.activeElement);
        if (speaker) this.#show(speaker);
        else this.#showGone();
        if (hadFocus) (this.item.querySelector("a") ?? this.#notices).focus();
      },
    );
  }

  #show(speaker) {
    const { name, method, speech_seconds, updated, expires, consent, locked_seconds } = speaker;
    const heading = paragraph(strong(speakerLink(name)));
    const facts = [`${seconds(speech_seconds)} of speech`, method, `updated ${day(updated)}`];
    if (expires) facts.push(`expires ${day(expires)}`);
    const about = [heading, detail(facts.join(" · ")), ...(consent ? [consentNote(consent)] : [])];
    const actions = [rowButton("Delete", name, () => erase(name, this.#notices, () => this.#showGone()), "danger")];
    if (locked_seconds > 0) {
      const onUnlocked = () => {
        this.#notices.focus();
        this.#show({ ...speaker, locked_seconds: 0 });
      };
      heading.append(" ", lockBadge(locked_seconds));
      actions.unshift(rowButton("Unlock", name, () => unlock(name, this.#notices, onUnlocked)));
    }
    this.#fill(...row(about, ...actions).children);
    this.#onChange(speaker);
  }

  #showGone() {
    this.#fill();
    this.item.classList.add("gone");
    this.#onChange(null);
  }

  /** The notices stay in place, or they would lose the focus and go unannounced. */
  #fill(...parts) {
    const { area } = this.#notices;
    while (area.previousSibling) area.previousSibling.remove();
    area.before(...parts);
  }
}
