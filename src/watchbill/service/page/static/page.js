// Comforts only: every page works without them.

// As it was loaded, so that a redrawn page keeps its notice and its Undo.
const address = location.pathname + location.search;

// Loading a page changes nothing, so the owner's visit is posted once the brief is in view.
async function noteVisit() {
  const form = document.getElementById("presence");
  if (!form || document.hidden) return;
  const body = new URLSearchParams(new FormData(form));
  body.set("zone", Intl.DateTimeFormat().resolvedOptions().timeZone ?? "");
  document.removeEventListener("visibilitychange", noteVisit);
  await fetch(form.action, { method: "POST", body, redirect: "manual" });
  // A home with no zone of its own has just taken this one.
  if (body.get("zone") !== form.dataset.zone) await refresh(document.querySelector("main"));
}
document.addEventListener("visibilitychange", noteVisit);
noteVisit();

// While a run works, its lit state moves along.
async function follow() {
  const shown = document.querySelector("main[data-changing]");
  if (!shown) return;
  setTimeout(follow, 3000);
  // Not under the hands of someone who types, chooses or reads unfolded data.
  if (document.hidden || shown.querySelector(":is(input, select):focus, details[open]:not([data-stays-open])")) return;
  await refresh(shown);
}
setTimeout(follow, 1000);

async function refresh(shown) {
  const response = await fetch(address);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  if (fresh && !fresh.isEqualNode(shown)) shown.replaceWith(fresh);
}

// A notice is about one press of a button, so a reload should not repeat it.
if (location.search.startsWith("?done=")) history.replaceState(null, "", location.pathname);
