// The pages that end in a verdict.

import { call, speakerPath } from "./api.js";
import { AudioInput } from "./audio-input.js";
import { element } from "./dom.js";
import { Page, detail, isolated, paragraph, seconds } from "./page.js";

const llrText = (llr) => `llr ${llr > 0 ? "+" : ""}${llr.toFixed(1)}`;

/** Only an admin key is told the figures. */
function evidence({ speech_seconds, llr, method }) {
  const figures = typeof llr === "number" ? [llrText(llr), method] : [];
  return detail([`${seconds(speech_seconds)} of speech`, ...figures].join(" · "));
}

export class VerifyPage extends Page {
  constructor() {
    super("verify");
    const speaker = () => speakerPath(this.fields.speaker.value);
    this.input = new AudioInput(this, {
      getAttempt: () => call("POST", `${speaker()}/attempts`, { options: { prompt: true } }),
      conclude: async (id) => this.#tellVerdict(await call("GET", `attempts/${id}`)),
      send: async (audio) => this.#tellVerdict(await call("POST", `${speaker()}/verify`, { audio })),
    });
    // An attempt that was left open belongs to the name before.
    this.fields.speaker.addEventListener("input", () => this.input.reset());
  }

  enter(scope) {
    this.find(".upload").classList.toggle("forbidden", scope === "prompt");
  }

  #tellVerdict(decision) {
    const name = isolated(decision.name);
    const [title, ...words] = {
      accept: ["Accepted", "This is the voice of ", name, "."],
      // A near miss is a reject too at an attempt's end, and for a lesser key.
      reject: decision.reason === "mismatch"
        ? ["Rejected", "This is not the voice of ", name, "."]
        : ["Not accepted", decision.advice ?? "The speech was not enough to be sure. Try again."],
      retry: ["Try again", decision.advice],
    }[decision.verdict];
    this.tell(decision.verdict, title, paragraph(...words), evidence(decision));
  }
}

export class IdentifyPage extends Page {
  constructor() {
    super("identify");
    this.input = new AudioInput(this, {
      send: async (audio) => this.#tellVerdict(await call("POST", "identify", { audio })),
    });
  }

  #tellVerdict(found) {
    const [title, ...words] = {
      accept: ["Identified", "This is the voice of ", isolated(found.name), "."],
      reject: ["Nobody", found.advice ?? "No enrolled voice matches this one."],
      retry: ["Try again", found.advice],
    }[found.verdict];
    const ranking = (found.candidates ?? []).map(({ name, llr }) =>
      element("li", {}, isolated(name), ` · ${llrText(llr)}`),
    );
    const lines = ranking.length ? [element("ol", { className: "detail" }, ...ranking)] : [];
    this.tell(found.verdict, title, paragraph(...words), evidence(found), ...lines);
  }
}
