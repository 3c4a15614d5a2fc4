// The microphone: its sound as a file, and its level as it goes.

const TICK_SECONDS = 0.05;
const ABOVE_BACKGROUND_DB = 12;
const QUIETEST_SPEECH_DB = -60;
const BACKGROUND_TICKS = 60;
const SHORT_PAUSE_SECONDS = 0.15;

// Each of these would change the voice, and differently on every device.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

const CAUSES = {
  NotAllowedError: "The microphone is blocked. Allow it in the browser's settings for this site.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone cannot be opened. Another program may be using it.",
};

export async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only over HTTPS, or on localhost.");
  }
  try {
    const audio = { ...UNPROCESSED, channelCount: 1 };
    return new Microphone(await navigator.mediaDevices.getUserMedia({ audio }));
  } catch (error) {
    throw new Error(CAUSES[error.name] ?? error.message);
  }
}

class Microphone {
  #stream;
  #context = new AudioContext();
  #analyser = new AnalyserNode(this.#context);
  #recorder;

  constructor(stream) {
    this.#stream = stream;
    this.#context.createMediaStreamSource(stream).connect(this.#analyser);
    this.#context.resume();
    this.#recorder = new MediaRecorder(stream, { audioBitsPerSecond: 128_000 });
  }

  /**
   * The recording, once `stop` is called. Until then `onTick` gets the `levels` so far in dB,
   * and the seconds `elapsed`, of `speech`, and of the current `pause`.
   * Speech is judged by level alone here; the service has the last word.
   */
  record(onTick) {
    const heard = { levels: [], elapsed: 0, speech: 0, pause: Infinity };
    const start = performance.now();
    const timer = setInterval(() => {
      const step = (performance.now() - start) / 1000 - heard.elapsed;
      const level = this.#level();
      heard.levels.push(level);
      const background = Math.min(...heard.levels.slice(-BACKGROUND_TICKS));
      const loud = level > Math.max(background + ABOVE_BACKGROUND_DB, QUIETEST_SPEECH_DB);
      heard.elapsed += step;
      heard.pause = loud ? 0 : heard.pause + step;
      if (heard.pause < SHORT_PAUSE_SECONDS) heard.speech += step;
      onTick(heard);
    }, TICK_SECONDS * 1000);
    return new Promise((resolve) => {
      const chunks = [];
      this.#recorder.ondataavailable = ({ data }) => chunks.push(data);
      this.#recorder.onstop = () => {
        clearInterval(timer);
        resolve(new Blob(chunks));
      };
      this.#recorder.start();
    });
  }

  /** End any recording, and let go of the microphone. */
  stop() {
    this.#recorder.stop();
    for (const track of this.#stream.getTracks()) track.stop();
    this.#context.close().catch(() => {}); // it refuses a second call
  }

  #level() {
    const samples = new Float32Array(this.#analyser.fftSize);
    this.#analyser.getFloatTimeDomainData(samples);
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
    return 10 * Math.log10(power + 1e-10);
  }
}
