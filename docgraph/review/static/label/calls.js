// Calling the server. Paths are relative, as the page's own has the token.

// The most that a browser goes on sending after its tab is closed.
const KEPT_ALIVE = 60_000;

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function call(path, data) {
  const body = data && new Blob([JSON.stringify(data)], { type: "application/json" });
  let response, answer;
  try {
    response = await fetch(path, body && { method: "POST", body, keepalive: body.size < KEPT_ALIVE });
    answer = await response.json();
  } catch {
    if (!response || response.status === 403) {
      throw new Refusal(0, "docgraph label has stopped. Start it again, and open the address that it prints.");
    }
  }
  if (response.ok && answer) return answer;
  throw new Refusal(response.status, answer?.error ?? `The server failed (${response.status}). Its terminal says why.`);
}

// A document's calls take turns, so that none is answered from before an earlier one.
function inTurn(doc, action) {
  const result = (doc.turn ?? Promise.resolve()).then(action);
  doc.turn = result.catch(() => {});
  return result;
}
