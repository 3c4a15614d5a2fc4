// How the service is doing, and what its verdicts rest on.

import { element } from "../../dom.js";
import { call } from "../api.js";
import { detail, fact, paragraph, row, strong } from "../markup.js";
import { Page } from "../page.js";
import { counted } from "../wording.js";
import { Duplicates } from "./duplicates.js";
import { Period } from "./period.js";
import { verdictCharts } from "./verdict-charts.js";

export class OverviewPage extends Page {
  #duplicates = new Duplicates(this.find(".duplicates"));

  constructor() {
    super("overview");
    this.form.addEventListener("change", () => this.#load());
  }

  enter() {
    this.find(".loaded").hidden = true;
    this.#load(({ speakers }) => this.#duplicates.begin(speakers));
  }

  leave() {
    this.#duplicates.cancel();
  }

  #load(onShown) {
    const period = new Period(Number(this.fields.days.value));
    this.find(".charts").replaceChildren();
    this.result.load(
      () => call("GET", "overview", { options: { since: period.since.toISOString(), step: period.step } }),
      (overview) => {
        this.#show(overview, period);
        onShown?.(overview);
      },
    );
  }

  #show({ store, encrypted, speakers, locked, methods, thresholds, new_method, notice, verdicts }, period) {
    const link = (count, href, noun) => element("a", { href, ariaLabel: counted(count, noun) }, count.toLocaleString());
    this.find(".loaded").hidden = false;
    this.find(".caution").hidden = !notice;
    this.find(".caution p").replaceChildren(...withCode(notice ?? ""));
    this.find(".tiles").replaceChildren(
      fact("Speakers", link(speakers, "#speakers", "speaker")),
      fact("Locked now", link(locked, "#speakers/locked", "locked name")),
      fact("Voiceprints", encrypted ? "Encrypted" : "Not encrypted"),
    );
    const newSpeakers = new_method ? ` New speakers are enrolled with ${new_method}.` : "";
    this.find(".store").textContent = `The store is ${store}.${newSpeakers}`;
    this.find(".charts").replaceChildren(...verdictCharts(verdicts, period));
    const bases = Object.entries(thresholds).map(([method, { summary }]) =>
      row([paragraph(strong(method), ` · ${counted(methods[method] ?? 0, "speaker")}`), detail(summary)]),
    );
    this.find(".thresholds").replaceChildren(...(bases.length ? bases : [row([detail("Nobody is enrolled yet.")])]));
  }
}

/** A command's options are set as code, which keeps each on one line. */
const withCode = (text) =>
  text.split(/(--[a-z-]+)/).map((part, index) => (index % 2 ? element("code", {}, part) : part));
