// Questions and news that must not be missed.

const CANCELLED = Symbol("cancelled");

function tell(paragraphs, buttons = [], closing = "Close") {
  const dialog = byId("message");
  const close = html("button", { autofocus: true, click: () => dialog.close() }, closing);
  dialog.replaceChildren(...paragraphs.map((text) => html("p", {}, text)), ...buttons, close);
  dialog.showModal();
}

// The number of the answer that was chosen. Throws CANCELLED if none was.
async function ask(question, answers) {
  const dialog = byId("message");
  const buttons = answers.map((answer, at) => html("button", { click: () => dialog.close(String(at)) }, answer));
  dialog.returnValue = "";
  tell([question], buttons, "Cancel");
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (!dialog.returnValue) throw CANCELLED;
  return Number(dialog.returnValue);
}
