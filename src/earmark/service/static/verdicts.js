// The pages that end in a verdict.

import { call, speakerPath } from "./api.js";
import { Page, detail, element, isolated, paragraph, seconds } from "./page.js";
import { Recorder } from "./recorder.js";

const PROMPT_LENGTH = 8;
const LONGEST_SECONDS = 18;

const hasFinished = ({ elapsed, speech, pause }) =>
  elapsed > LONGEST_SECONDS || (speech > 2 && pause > 2);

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
    this.recorder = new Recorder(this, {
      prepare: async () => {
        const prompt = await call("POST", `${speaker()}/prompts`);
        this.#showDigits(prompt.digits);
        return prompt;
      },
      isDone: hasFinished,
      send: async (audio, prompt) => {
        const path = prompt ? `prompts/${prompt.id}/answer` : `${speaker()}/verify`;
        this.#tellVerdict(await call("POST", path, { audio }));
      },
      finish: () => this.#showDigits(""),
    });
    this.#showDigits("");
  }

  enter(scope) {
    this.find(".upload").classList.toggle("forbidden", scope === "prompt");
  }

  #showDigits(digits) {
    const boxes = Array.from({ length: digits.length || PROMPT_LENGTH }, (_, at) =>
      element("span", {}, ...digits.charAt(at)),
    );
    this.find(".digits").replaceChildren(...boxes);
  }

  #tellVerdict(decision) {
    const name = isolated(decision.name);
    const [title, ...words] = {
      accept: ["Accepted", "This is the voice of ", name, "."],
      // A lesser key is not told a mismatch from a near miss, and gets advice for both.
      reject: decision.advice
        ? ["Not accepted", decision.advice]
        : ["Rejected", "This is not the voice of ", name, "."],
      retry: ["Try again", decision.advice],
    }[decision.verdict];
    this.tell(decision.verdict, title, paragraph(...words), evidence(decision));
  }
}

export class IdentifyPage extends Page {
  constructor() {
    super("identify");
    this.recorder = new Recorder(this, {
      isDone: hasFinished,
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
