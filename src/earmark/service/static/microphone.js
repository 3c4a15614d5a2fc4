// The microphone: its sound as a file, and its level as it goes.

import { Problem } from "./http.js";

const TICK_SECONDS = 0.05;
const ABOVE_BACKGROUND_DB = 12;
const QUIETEST_SPEECH_DB = -60;
const BACKGROUND_TICKS = 60;
const SHORT_PAUSE_SECONDS = 0.15;
const LONGEST_SILENCE_SECONDS = 8;

// Each of these would change the voice, and differently on every device.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const CAUSES = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site.",
  NotFoundError: "No microphone was found. Connect one, and try again.",
  NotReadableError: "The microphone cannot be opened. Close any program that uses it, and try again.",
};
const SILENT =
  "No sound came from the microphone. If you spoke, unmute it, or choose another in the browser's settings.";

const unavailable = (detail) => new Problem({ code: "no_microphone", detail });

export async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw unavailable("Browsers allow the microphone only over HTTPS, or on localhost.");
  }
  try {
    const audio = { ...UNPROCESSED, channelCount: 1 };
    return new Microphone(await navigator.mediaDevices.getUserMedia({ audio }));
  } catch (error) {
    throw unavailable(CAUSES[error.name] ?? error.message);
  }
}

class Microphone {
  #stream;
  #context = new AudioContext();
  #analyser = new AnalyserNode(this.#context);
  #source; // held, or a browser may collect it
  #recorder;

  constructor(stream) {
    this.#stream = stream;
    this.#source = this.#context.createMediaStreamSource(stream);
    this.#source.connect(this.#analyser);
    this.#context.resume().catch(() => {}); // it refuses if closed meanwhile
  }

  /**
   * A recording, once `stop` is called. Until then `onTick` gets the `levels` so far in dB,
   * and the seconds `elapsed`, of `speech`, and of the current `pause`.
   * Speech is judged by level alone here; the service has the last word.
   */
  async record(onTick) {
    if (!this.#stream.active) throw unavailable("The microphone was disconnected. Connect it, and try again.");
    const recorder = (this.#recorder = new MediaRecorder(this.#stream, { audioBitsPerSecond: 128_000 }));
    const heard = { levels: [], elapsed: 0, speech: 0, pause: Infinity };
    const start = performance.now();
    let isSilent = false;
    const timer = setInterval(() => {
      this.#listen(heard, (performance.now() - start) / 1000);
      isSilent = this.#isSilent(heard);
      if (isSilent) this.stop();
      else onTick(heard);
    }, TICK_SECONDS * 1000);
    const chunks = [];
    await new Promise((resolve) => {
      recorder.ondataavailable = ({ data }) => chunks.push(data);
      recorder.onstop = resolve;
      recorder.start();
    }).finally(() => clearInterval(timer));
    if (isSilent) throw new Problem({ code: "silent_microphone", detail: SILENT });
    return new Blob(chunks);
  }

  /** End any recording. The microphone stays open for the next. */
  stop() {
    this.#recorder?.stop();
  }

  close() {
    this.stop();
    for (const track of this.#stream.getTracks()) track.stop();
    this.#context.close().catch(() => {}); // it refuses a second call
  }

  #listen(heard, elapsed) {
    const step = elapsed - heard.elapsed;
    const level = this.#level();
    heard.levels.push(level);
    const background = Math.min(...heard.levels.slice(-BACKGROUND_TICKS));
    const loud = level > Math.max(background + ABOVE_BACKGROUND_DB, QUIETEST_SPEECH_DB);
    heard.elapsed = elapsed;
    heard.pause = loud ? 0 : heard.pause + step;
    if (heard.pause < SHORT_PAUSE_SECONDS) heard.speech += step;
  }

  #isSilent({ elapsed, levels }) {
    // A context that the browser holds back measures nothing, though the recording has sound.
    if (elapsed < LONGEST_SILENCE_SECONDS || this.#context.state !== "running") return false;
    return levels.every((level) => level < QUIETEST_SPEECH_DB);
  }

  #level() {
    const samples = new Float32Array(this.#analyser.fftSize);
    this.#analyser.getFloatTimeDomainData(samples);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    return 10 * Math.log10(power + 1e-10);
  }
}
