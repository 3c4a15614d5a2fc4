// A timeline as a lane for each voice and a list of turns, which follow the recording as it plays.

import { element } from "../../dom.js";
import { clockText } from "../../durations.js";
import { detail, isolated, paragraph, row, rowButton, speakerLink } from "../markup.js";
import { seconds } from "../wording.js";

const COLOURS = 6; // as many as the style sheet has

const labelOf = ({ name, voice }) => name ?? `Unnamed voice ${voice}`;
const colourOf = ({ voice }) => `voice-${(voice - 1) % COLOURS}`;

export class Player {
  #block;
  #audio;
  #duration = 0;
  #turns = [];
  // Where to pause, while a single turn is being played.
  #until = Infinity;

  constructor(block) {
    this.#block = block;
    this.#audio = block.querySelector("audio");
    this.#audio.addEventListener("timeupdate", () => this.#follow());
    this.#audio.addEventListener("error", () => this.#setPlayable(false));
  }

  show({ turns, duration_s }, file) {
    this.#duration = duration_s;
    this.#turns = turns.map((turn) => ({ ...turn, item: this.#turnRow(turn) }));
    const voices = Map.groupBy(turns, ({ voice }) => voice).values();
    this.#block.querySelector(".lanes").replaceChildren(...Array.from(voices, (own) => this.#lane(own)));
    this.#block.querySelector(".axis :last-child").textContent = clockText(duration_s);
    this.#block.querySelector(".turns").replaceChildren(...this.#turns.map(({ item }) => item));
    this.#setPlayable(true);
    this.#audio.src = URL.createObjectURL(file);
    this.#block.hidden = false;
    this.#follow();
  }

  pause() {
    this.#audio.pause();
  }

  clear() {
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.removeAttribute("src");
    this.#audio.load();
    this.#until = Infinity;
    this.#block.hidden = true;
  }

  /** The blocks are a short cut for a pointer. The list of turns has the same for a keyboard. */
  #lane(turns) {
    const [first] = turns;
    const blocks = turns.map((turn) => {
      const block = element("span", { className: `fill ${colourOf(turn)}`, onclick: () => this.#play(turn) });
      block.style.left = this.#share(turn.start_s);
      block.style.width = this.#share(turn.end_s - turn.start_s);
      return block;
    });
    const spoken = turns.reduce((total, { start_s, end_s }) => total + end_s - start_s, 0);
    const name = first.name ? speakerLink(first.name) : labelOf(first);
    const length = element("span", { className: "detail" }, ` · ${seconds(spoken)}`);
    const lane = element("div", { className: "lane", ariaHidden: "true" }, ...blocks);
    return element("li", {}, paragraph(name, length), lane);
  }

  #turnRow(turn) {
    const span = `${clockText(turn.start_s)} to ${clockText(turn.end_s)}`;
    const swatch = element("span", { className: `swatch fill ${colourOf(turn)}` });
    const play = rowButton("Play", `${labelOf(turn)}, ${span}`, () => this.#play(turn));
    return row([paragraph(swatch, isolated(labelOf(turn))), detail(span)], play);
  }

  #play({ start_s, end_s }) {
    this.#audio.currentTime = start_s;
    this.#until = end_s;
    this.#audio.play().catch(() => {}); // a pause may overtake it, and a bad format fires `error`
  }

  #follow() {
    const now = this.#audio.currentTime;
    this.#block.style.setProperty("--played", this.#share(now));
    for (const { start_s, end_s, item } of this.#turns) {
      item.ariaCurrent = start_s <= now && now < end_s ? "true" : null;
    }
    if (now < this.#until) return;
    this.#until = Infinity;
    this.pause();
  }

  #setPlayable(isPlayable) {
    this.#block.classList.toggle("silent", !isPlayable);
  }

  #share(seconds) {
    return `${(100 * seconds) / this.#duration}%`;
  }
}
