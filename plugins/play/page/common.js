// Text from the server only ever enters the page as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(id, message) {
  Object.assign(byId(id), { textContent: message, hidden: !message });
}

export const titled = (name) => name.replaceAll("_", " ").replace(/\b\w/g, (first) => first.toUpperCase());

/** Asks the server, by POST if there is a `body`. A refusal is thrown with its cause. */
export async function ask(path, body) {
  const post = body !== undefined && { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(path, post || {});
  const answer = await response.json().catch(() => ({ error: `The server answered: ${response.statusText}.` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
