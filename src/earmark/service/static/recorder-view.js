// What the recorder shows, in its shadow tree.

import { element } from "./dom.js";
import { clockText } from "./durations.js";
import { sheet } from "./recorder-style.js";

const LABELS = { opening: "One moment…", recording: "Done speaking", sending: "Checking…" };
const PROMPT_LENGTH = 8;
const METER_RANGE_DB = 55;
const BAR_PITCH = 6;

const part = (tag, name, properties, ...children) =>
  element(tag, { className: name, part: name, ...properties }, ...children);

/** By a double click's second half, the button under the pointer does something else. */
const onFirstClick = (act) => (event) => event.detail > 1 || act();

/** Only a change is written, since a screen reader announces each write. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export class RecorderView {
  #root;
  #shownDigits = null;
  #caption = part("p", "caption");
  #digits = part("p", "digits", { ariaLive: "assertive", ariaAtomic: "true" });
  #script = part("div", "script", {}, this.#caption, this.#digits);
  #canvas = element("canvas", { role: "img", ariaLabel: "Microphone level" });
  #clock = part("span", "clock", {}, "0:00");
  #progress = part("progress", "progress", { max: 1, value: 0 });
  #record = part("button", "record");
  #resend = part("button", "resend", {}, "Send again");
  #finish = part("button", "finish", {}, "Finish now");
  #cancel = part("button", "cancel", {}, "Cancel");
  #extra = element("slot", { name: "action" });
  #message = part("p", "message", { role: "status" });

  constructor(host, { onRecord, onResend, onFinish, onCancel }) {
    this.#root = host.attachShadow({ mode: "open", delegatesFocus: true });
    this.#root.adoptedStyleSheets = [sheet];
    this.#root.append(
      this.#script,
      part("div", "level", {}, this.#canvas, this.#clock),
      this.#progress,
      part("div", "actions", {}, this.#record, this.#resend, this.#finish, this.#cancel, this.#extra),
      this.#message,
    );
    this.#record.onclick = onFirstClick(onRecord);
    this.#resend.onclick = onFirstClick(onResend);
    this.#finish.onclick = onFirstClick(onFinish);
    this.#cancel.onclick = onFirstClick(onCancel);
    new ResizeObserver(() => this.#draw([])).observe(this.#canvas);
  }

  showControls({ state, label, disabled, mayResend, mayFinish }) {
    const mayCancel = state !== "idle";
    const focused = this.#root.activeElement;
    setText(this.#record, LABELS[state] ?? label);
    // Not `disabled`, which would drop the keyboard's focus.
    this.#record.ariaDisabled = disabled || !["idle", "recording"].includes(state);
    this.#resend.hidden = !mayResend;
    this.#finish.hidden = !mayFinish;
    this.#cancel.hidden = !mayCancel;
    this.#extra.hidden = mayCancel;
    if (focused?.hidden) this.#record.focus();
  }

  /** With `expected`, empty boxes hold the place of digits to come. */
  showDigits(digits, expected) {
    this.#script.hidden = !digits && !expected;
    if (digits === this.#shownDigits) return;
    this.#shownDigits = digits;
    this.#caption.textContent = digits
      ? "Say each digit clearly, in English."
      : "The digits appear here. Say each clearly, in English.";
    const boxes = Array.from({ length: digits.length || PROMPT_LENGTH }, (_, at) =>
      element("span", {}, ...digits.charAt(at)),
    );
    this.#digits.replaceChildren(...boxes);
    if (digits) this.#digits.scrollIntoView({ block: "nearest" });
  }

  /** No bar is shown without a `share`. */
  showProgress(share, purpose) {
    this.#progress.hidden = share === undefined;
    this.#progress.value = Math.min(share ?? 0, 1);
    this.#progress.ariaLabel = purpose === "enroll" ? "Speech gathered" : "Share of the attempt used";
  }

  showLevel({ levels, elapsed }) {
    setText(this.#clock, clockText(elapsed));
    this.#draw(levels);
  }

  /** With no `parts`, the message is cleared. */
  say(...parts) {
    this.#message.replaceChildren(...parts);
  }

  /** A bar for each level, the newest on the right. */
  #draw(levels) {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = BAR_PITCH / 2;
    pen.lineCap = "round";
    for (let age = 1; age * BAR_PITCH <= width; age++) {
      const share = Math.max(0, 1 + (levels.at(-age) ?? -Infinity) / METER_RANGE_DB);
      const reach = 0.1 + (Math.min(share, 1) * (height - BAR_PITCH)) / 2;
      const x = width - (age - 0.5) * BAR_PITCH;
      pen.moveTo(x, height / 2 - reach);
      pen.lineTo(x, height / 2 + reach);
    }
    pen.stroke();
  }
}
