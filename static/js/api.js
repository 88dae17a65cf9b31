// Calls to the collection's REST API, as the signed-in user.

const csrfToken = () => document.cookie.match(/(?:^|; )litcurate_csrf=([^;]*)/)?.[1] ?? "";

export class Refusal extends Error {} // The server said no; trying again will not help.
export class SignedOut extends Error {}

export async function call(url, body) {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: JSON.stringify(body),
  };
  let response;
  try {
    response = await fetch(url, body ? post : {});
  } catch {
    throw new Error("The server cannot be reached. Your choices are kept: try again.");
  }
  if (response.status === 401) throw new SignedOut("Your sign-in has expired. Your choices are kept: sign in, then try again here.");
  if (response.status === 503 && response.headers.get("Content-Type") === "application/json") throw new Error((await response.json()).detail);
  if (response.status >= 500) throw new Error("The server could not do that. Your choices are kept: try again.");
  if (response.status === 204) return null;
  const reply = await response.json();
  if (response.status === 429) throw new Error(reply.detail);
  if (!response.ok) throw Object.assign(new Refusal(reply.detail), { problems: reply.problems });
  return reply;
}

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
