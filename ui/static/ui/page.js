// Behaviour that every page has.
import "./copy.js";
import "./focus.js";
import "./keys.js";
import "./menus.js";
import "./requests.js";
import "./upload.js";

function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.closest("details")) return;
  for (let fold = target; (fold = fold.closest("details")); fold = fold.parentElement) fold.open = true;
  target.scrollIntoView();
}
window.addEventListener("hashchange", unfoldTarget);
unfoldTarget();
