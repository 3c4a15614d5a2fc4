// Whose voice is this, if anybody's?

import { element } from "../dom.js";
import { call } from "./api.js";
import { AudioInput } from "./audio-input.js";
import { isolated, paragraph, speakerLink } from "./markup.js";
import { VerdictPage, figures } from "./verdict-page.js";
import { evidence } from "./wording.js";

export class IdentifyPage extends VerdictPage {
  constructor() {
    super("identify");
    this.input = new AudioInput(this, {
      send: async (audio, { signal }) => this.#tellVerdict(await call("POST", "identify", { audio, signal })),
    });
  }

  #tellVerdict(found) {
    const [title, ...words] = verdictWords(found);
    const ranking = (found.candidates ?? []).map(({ name, llr }) =>
      element("li", {}, speakerLink(name), ` · ${evidence(llr)}`),
    );
    const lines = ranking.length ? [element("ol", { className: "detail" }, ...ranking)] : [];
    this.result.tell(found.verdict, title, paragraph(...words), figures(found), ...lines);
  }
}

/** The title and the sentence. */
function verdictWords({ name, verdict, reason, advice, likeliest }) {
  if (verdict === "accept") return ["Identified", "This is the voice of ", isolated(name), "."];
  if (verdict === "retry") return ["Try again", advice];
  if (reason !== "locked") return ["Nobody", advice ?? "No enrolled voice matches this one."];
  return ["Locked", "The voice matches ", speakerLink(likeliest), ", but that name is locked, so it is not accepted."];
}
