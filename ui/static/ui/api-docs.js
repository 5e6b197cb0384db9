const FIRST = ["snapshots", "results", "issues", "search"];
const place = (tag) => (FIRST.includes(tag) ? FIRST.indexOf(tag) : FIRST.length);

const theme = localStorage.getItem("theme") ?? "system";
const isDark = theme === "dark" || (theme === "system" && matchMedia("(prefers-color-scheme: dark)").matches);
document.documentElement.classList.toggle("dark-mode", isDark);

const reference = document.getElementById("reference");
SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  tagsSorter: (one, other) => place(one) - place(other) || one.localeCompare(other),
  // By default it shows a badge from a public service.
  validatorUrl: null,
  // So that a signed-in reader can try a write with no token.
  requestInterceptor(request) {
    if (!request.headers.Authorization && !request.loadSpec) request.headers["X-CSRFToken"] = reference.dataset.csrf;
    return request;
  },
});
