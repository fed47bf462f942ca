// Calls to the server. A failure always arrives as a Problem, with words for a person.

export class Problem extends Error {
  constructor({ code = "unreachable", detail, errors = [] }) {
    super(detail);
    Object.assign(this, { code, errors });
  }
}

const UNREACHABLE = "The server did not answer. What you typed is still here: try again.";

export async function call(address, options = {}) {
  const headers = { "X-Asktell-Page": "1", ...options.headers };
  let response, text;
  try {
    response = await fetch(address, { ...options, headers });
    text = await response.text();
  } catch {
    throw new Problem({ detail: UNREACHABLE });
  }
  if (response.ok) return text && JSON.parse(text);
  const explained = response.headers.get("Content-Type") === "application/problem+json";
  throw new Problem(explained ? JSON.parse(text) : { detail: UNREACHABLE });
}
