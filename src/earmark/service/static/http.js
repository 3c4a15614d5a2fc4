// One request to the service. It is found from this file's address, so a proxy may use any path.

const API = new URL("../v1/", import.meta.url);

/** A failure with a stable `code`, and a `reason` if speech was unusable. */
export class Problem extends Error {
  constructor({ code, detail, reason }, waitSeconds) {
    super(detail.replace(/^the recording: /, ""));
    this.code = code;
    this.reason = reason;
    this.waitSeconds = waitSeconds;
  }
}

/** The answer's JSON. `bearer` is a key, or an attempt's token. */
export async function request(method, path, bearer, body) {
  let response;
  try {
    const headers = { Authorization: `Bearer ${bearer}` };
    response = await fetch(API + path, { method, headers, body });
  } catch {
    const detail = "The service cannot be reached. Check the connection, and try again.";
    throw new Problem({ code: "unreachable", detail });
  }
  if (response.ok) return response.status === 204 ? null : response.json();
  const fromProxy = { code: "unexpected", detail: `The service answered with HTTP ${response.status}.` };
  const problem = await response.json().catch(() => null);
  const waitSeconds = Number(response.headers.get("Retry-After"));
  throw new Problem(typeof problem?.detail === "string" ? problem : fromProxy, waitSeconds);
}
