// Who is enrolled: find, unlock and delete.

import { call, speakerPath } from "./api.js";
import { confirmed } from "./confirm.js";
import { element } from "./dom.js";
import { Page, consentNote, day, detail, isolated, paragraph, seconds } from "./page.js";

const PAGE_SIZE = 50;

export class SpeakersPage extends Page {
  #next = null;

  constructor() {
    super("speakers");
    this.onSubmit(() => this.#search());
    this.find(".more").addEventListener("click", () => this.attempt(() => this.#list(this.#next)));
  }

  enter() {
    this.form.reset();
    this.attempt(() => this.#list());
  }

  async #search() {
    const name = this.fields.speaker.value.trim();
    if (name) this.#show([await call("GET", speakerPath(name))]);
    else await this.#list();
  }

  async #list(after) {
    const { speakers, next } = await call("GET", "speakers", { options: { after, limit: PAGE_SIZE } });
    if (after === undefined || after === this.#next) this.#show(speakers, next, after);
  }

  #show(speakers, next = null, after = undefined) {
    const list = this.find(".speakers");
    if (!after) list.replaceChildren();
    list.append(...speakers.map((speaker) => this.#row(speaker)));
    this.#next = next;
    this.find(".more").hidden = !next;
    this.find(".empty").hidden = list.children.length > 0;
  }

  #row({ name, method, speech_seconds, updated, expires, consent }) {
    const facts = [`${seconds(speech_seconds)} of speech`, method, `updated ${day(updated)}`];
    if (expires) facts.push(`expires ${day(expires)}`);
    const about = element("div", {}, isolated(name), detail(facts.join(" · ")));
    if (consent) about.append(consentNote(consent));
    const button = (label, className, work) => {
      const onclick = () => this.attempt(work);
      return element("button", { className, ariaLabel: `${label} ${name}`, onclick }, label);
    };
    const actions = element(
      "div",
      { className: "actions" },
      button("Unlock", "quiet", () => this.#unlock(name)),
      button("Delete", "quiet danger", () => this.#delete(name)),
    );
    return element("li", {}, about, actions);
  }

  async #unlock(name) {
    await call("POST", `${speakerPath(name)}/unlock`);
    this.tell("accept", "Unlocked", paragraph(isolated(name), " can try again."));
  }

  async #delete(name) {
    const agreed = await confirmed({
      title: ["Delete ", isolated(name), "?"],
      lines: [paragraph("The voiceprint is erased for good.")],
      safe: "Keep",
      risky: "Delete for good",
    });
    if (!agreed) return;
    await call("DELETE", speakerPath(name));
    this.form.reset();
    await this.#list();
    this.find("h1").focus(); // the button that had the focus is gone
    this.tell("accept", "Deleted", paragraph("The voiceprint of ", isolated(name), " is erased."));
  }
}
