// Keeps the element #live up to date, by fetching the same page again. The pages also work without this.
const REFRESH_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 15000;
let shown = "";

function tell(message) {
  Object.assign(document.getElementById("notice"), { textContent: message, hidden: !message });
}

// Changes only what differs, so that focus, scroll positions and open parts stay as the reader left them.
function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
  }
  const named = new Map([...old.children].filter((child) => child.id).map((child) => [child.id, child]));
  let place = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = child.id ? named.get(child.id) : place?.id ? null : place;
    if (!match?.isConnected) {
      old.insertBefore(child, place);
      continue;
    }
    while (place !== match) place = removed(place);
    place = match.nextSibling;
    update(match, child);
  }
  while (place) place = removed(place);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

async function refresh() {
  const address = location.href;
  let text;
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    if (response.status === 404) return tell("This page is out of date: its folder has been moved or removed.");
    if (response.ok) text = await response.text();
  } catch {
    // The server has stopped, and the notice says so.
  }
  if (text === undefined) return tell("This page is out of date. If the dashboard was started again, open its new link.");
  const live = document.getElementById("live");
  const selection = getSelection();
  const isHeld = text !== shown && !selection.isCollapsed && selection.containsNode(live, true);
  tell(isHeld ? "Updates are paused while text is selected." : "");
  if (isHeld || text === shown || address !== location.href) return;
  shown = text;
  update(live, new DOMParser().parseFromString(text, "text/html").getElementById("live"));
}

async function follow() {
  try {
    if (!document.hidden && document.querySelector("#live[data-follow]")) await refresh();
  } finally {
    setTimeout(follow, REFRESH_MILLISECONDS);
  }
}

document.querySelector("input[type=search]")?.addEventListener("input", (event) => {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(event.target.form))}`);
  refresh();
});
setTimeout(follow, REFRESH_MILLISECONDS);
