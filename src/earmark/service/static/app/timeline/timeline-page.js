// Who speaks when in a recording. It is played from the browser's own copy, as the service keeps none.

import { call } from "../api.js";
import { FileInput } from "../file-input.js";
import { isolated, paragraph } from "../markup.js";
import { Page } from "../page.js";
import { counted } from "../wording.js";
import { Player } from "./player.js";

export class TimelinePage extends Page {
  #player = new Player(this.find(".player"));

  constructor() {
    super("timeline");
    new FileInput(this, { send: ([file], { signal }) => this.#analyse(file, signal) });
  }

  /** The timeline stays, since its names lead to other pages. */
  leave() {
    this.#player.pause();
  }

  async #analyse(file, signal) {
    this.#player.clear();
    const timeline = await call("POST", "timeline", { audio: [file], signal });
    const { turns } = timeline;
    const source = paragraph(isolated(file.name));
    if (!turns.length) return this.result.tell("info", "No speech was heard", source);
    const voices = counted(new Set(turns.map(({ voice }) => voice)).size, "voice");
    this.#player.show(timeline, file);
    this.result.tell("info", `${voices} in ${counted(turns.length, "turn")}`, source);
  }
}
