// The last few days from local midnight, in the steps by which verdicts are counted.

import { timeText } from "../wording.js";

const STEP_MS = { hour: 3_600_000, day: 86_400_000 };

export class Period {
  constructor(days) {
    this.since = new Date();
    this.since.setHours(0, 0, 0, 0);
    this.since.setDate(this.since.getDate() - days + 1);
    this.step = days > 1 ? "day" : "hour";
    this.length = days > 1 ? days : 24;
  }

  /** A change to or from summer time may push the last hour past the end. */
  indexOf(time) {
    return Math.min(Math.round((new Date(time) - this.since) / STEP_MS[this.step]), this.length - 1);
  }

  label(index) {
    const start = this.since.getTime() + index * STEP_MS[this.step];
    if (this.step === "hour") return timeText(start, { hour: "numeric", minute: "2-digit" });
    // A day is named for its middle, which summer time cannot move to another date.
    return timeText(start + STEP_MS.day / 2, { month: "short", day: "numeric" });
  }
}
