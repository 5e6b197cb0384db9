// A <details class="menu"> closes on Escape and when attention moves elsewhere.
for (const menu of document.querySelectorAll(".menu")) {
  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      if (!menu.contains(target) && !target.closest("dialog")) menu.open = false;
    });
  }
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  menu.addEventListener("toggle", () => menu.open && menu.querySelector("input:not([type]), select")?.focus());
}
