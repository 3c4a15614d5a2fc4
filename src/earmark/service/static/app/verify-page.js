// Is this the person they claim to be?

import { triesLeft } from "../recorder-words.js";
import { call, speakerPath } from "./api.js";
import { AudioInput } from "./audio-input.js";
import { isolated, paragraph } from "./markup.js";
import { session } from "./session.js";
import { VerdictPage, figures } from "./verdict-page.js";

export class VerifyPage extends VerdictPage {
  #edits = 0;

  constructor() {
    super("verify");
    const post = (action, request) => call("POST", `${speakerPath(this.fields.speaker.value)}/${action}`, request);
    this.input = new AudioInput(this, {
      getAttempt: ({ signal }) => post("attempts", { options: { prompt: true }, signal }),
      conclude: (id) => this.#conclude(id),
      send: async (audio, { signal }) => this.#tellVerdict(await post("verify", { audio, signal })),
    });
    // The last verdict, and an attempt that was left open, belong to the name before.
    this.fields.speaker.addEventListener("input", () => {
      this.#edits++;
      this.input.reset();
      this.result.clear();
    });
  }

  enter() {
    super.enter();
    this.find(".upload").hidden = session.key.scope === "prompt";
  }

  /** The name is free to edit again while this is fetched. */
  async #conclude(id) {
    const edits = this.#edits;
    const decision = await call("GET", `attempts/${id}`);
    if (edits === this.#edits) this.#tellVerdict(decision);
  }

  #tellVerdict(decision) {
    const [tone, title, ...words] = verdictWords(decision);
    const tries = decision.verdict === "accept" ? [] : triesLeft(decision);
    const standing = tries.length ? [paragraph(...tries)] : [];
    this.result.tell(tone, title, paragraph(...words), ...standing, figures(decision));
  }
}

/** The tone, the title and the sentence. */
function verdictWords({ name, verdict, reason, advice, locked_seconds }) {
  if (verdict === "accept") return ["accept", "Accepted", "This is the voice of ", isolated(name), "."];
  const failed = ["The speaker did not pass as ", isolated(name), ". "];
  if (locked_seconds > 0) return ["reject", "Not accepted, and now locked", ...failed];
  if (verdict === "retry") return ["retry", "Try again", ...failed, advice];
  if (reason === "mismatch") return ["reject", "Rejected", ...failed, "This is another voice."];
  // A near miss is a reject too at an attempt's end, and for a lesser key.
  return ["reject", "Not accepted", ...failed, advice ?? "The speech was not enough to be sure."];
}
