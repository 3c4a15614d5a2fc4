// One request to the service. It is found from this file's address, so a proxy may use any path.

const API = new URL("../v1/", import.meta.url);

const OWN_WORDS = {
  unreachable: "The service cannot be reached. Check the connection.",
  cancelled: "The request was cancelled, but it may have reached the service already.",
  // The service's details for these name the wait, which is shown apart and counts down.
  locked: "There were too many failed attempts.",
  over_quota: "This key has used up its identifications for the minute.",
  too_many_prompts: "Digits were asked for too often for this name.",
};
const TRANSIENT = ["unreachable", "cancelled", "no_service", "attempt_busy"];
const TRANSIENT_STATUSES = [408, 500, 503];

/** A failure with a stable `code`, and a `reason` if speech was unusable. */
export class Problem extends Error {
  constructor({ code, detail, reason, status }, waitSeconds) {
    super(OWN_WORDS[code] ?? asSentence(detail.replace(/^the recording: /, "")));
    this.code = code;
    this.reason = reason;
    this.waitSeconds = waitSeconds;
    /** Whether the same request may succeed if it is sent again. */
    this.isTransient = TRANSIENT.includes(code) || TRANSIENT_STATUSES.includes(status);
  }
}

/** A detail may start with a file's name, whose case is kept. */
const asSentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");

/** The answer's JSON, or null if it is empty. `bearer` is a key, or an attempt's token. */
export async function request(method, path, bearer, { body, signal } = {}) {
  let response, text;
  try {
    const headers = { Authorization: `Bearer ${bearer}` };
    response = await fetch(API + path, { method, headers, body, signal });
    text = await response.text();
  } catch {
    throw new Problem({ code: signal?.aborted ? "cancelled" : "unreachable" });
  }
  if (response.status === 204) return null;
  const answer = parsed(text);
  if (response.ok && answer) return answer;
  const isOurs = typeof answer?.code === "string" && typeof answer.detail === "string";
  const waitSeconds = Number(response.headers.get("Retry-After"));
  throw new Problem(isOurs ? answer : fromProxy(response.status), waitSeconds);
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function fromProxy(status) {
  if (status === 413) return { code: "over_limit", detail: "The audio is too large for the service's proxy." };
  const detail = `Something else answered in place of the service (HTTP ${status}). It may be restarting.`;
  return { code: "no_service", detail };
}

/** Stop waiting for work that may ignore its `signal`. */
export function unlessCancelled(work, signal) {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(new Problem({ code: "cancelled" })));
    Promise.resolve(work).then(resolve, reject);
  });
}
