// Keeps the element #live up to date, by fetching the same page again. The pages also work without this.
const REFRESH_MILLISECONDS = 2000;
let shown = "";

async function refresh() {
  const address = location.href;
  let text;
  try {
    const response = await fetch(address);
    if (response.ok) text = await response.text();
  } catch {
    // The server has stopped. The notice below says so.
  }
  document.getElementById("stale").hidden = text !== undefined;
  if (text === undefined || text === shown || address !== location.href) return;
  shown = text;
  const page = new DOMParser().parseFromString(text, "text/html");
  document.getElementById("live").replaceWith(page.getElementById("live"));
}

async function follow() {
  const isWanted = !document.hidden && getSelection().isCollapsed;
  if (isWanted && document.querySelector("#live[data-follow]")) await refresh();
  setTimeout(follow, REFRESH_MILLISECONDS);
}

document.querySelector("input[type=search]")?.addEventListener("input", (event) => {
  history.replaceState(null, "", `?${new URLSearchParams(new FormData(event.target.form))}`);
  refresh();
});
setTimeout(follow, REFRESH_MILLISECONDS);
