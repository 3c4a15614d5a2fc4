// What each enrolment added to a voiceprint, and undoing one.

import { call, speakerPath } from "../api.js";
import { confirmed } from "../confirm.js";
import { badge, detail, isolated, paragraph, row, rowButton } from "../markup.js";
import { Notices } from "../notices.js";
import { moment, seconds } from "../wording.js";

export class Takes {
  #list;
  #onChange;

  constructor(block, onChange) {
    this.#list = block.querySelector(".rows");
    this.#onChange = onChange;
    this.notices = new Notices(block.querySelector(".result"));
  }

  show({ name, takes }) {
    const rows = takes.map((take, index) => {
      const heading = paragraph(`Take ${index + 1} · ${moment(take.time)}`);
      if (take.trusted) heading.append(" ", badge("retry", "vouched for"));
      const about = [heading, detail(`${seconds(take.speech_seconds)} of speech · ${take.band}`)];
      // The last take goes only with the speaker.
      if (takes.length === 1) return row(about);
      const item = row(about, rowButton("Undo", `take ${index + 1}`, () => this.#undo(name, take, item), "danger"));
      return item;
    });
    this.#list.replaceChildren(...rows);
  }

  async #undo(name, { id, time, speech_seconds }, item) {
    const speech = `The ${seconds(speech_seconds)} of speech from ${moment(time)}`;
    const agreed = await confirmed({
      title: ["Undo this take of ", isolated(name), "?"],
      lines: [paragraph(`${speech} is erased from the voiceprint. The other takes stay.`)],
      safe: "Keep",
      risky: "Undo for good",
    });
    if (!agreed) return;
    await this.notices.attempt(async () => {
      await call("DELETE", speakerPath(name), { options: { take: id } });
      this.notices.tell("accept", "Take undone", paragraph(`${speech} is erased.`));
      this.notices.focus();
      item.remove();
      this.#onChange();
    });
  }
}
