const [words, type, count, list] = ["words", "error-type", "count", "cases"].map((id) =>
  document.getElementById(id),
);
const queries = Array.from(document.querySelectorAll(".query"), (element) => ({
  element,
  id: element.querySelector(".id").textContent.toLowerCase(),
  parts: Array.from(element.querySelectorAll(".id, .text")),
  types: element.dataset.types.split("|"),
}));
for (const query of queries) {
  query.text = query.parts.map((part) => part.textContent).join(" ").replace(/\s+/g, " ").toLowerCase();
}

function highlight(part, pattern) {
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const pieces = node.data.split(pattern).map((piece, at) =>
      at % 2 ? Object.assign(document.createElement("mark"), { className: "hit", textContent: piece }) : piece,
    );
    if (pieces.length > 1) node.replaceWith(...pieces);
  }
}

function filter() {
  const typed = words.value.toLowerCase().replace(/\s+/g, " ");
  const wanted = Array.from(typed.matchAll(/["“”]([^"“”]+)["“”]?|[^ "“”]+/g), (m) => m[1] ?? m[0]);
  const escaped = wanted.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  for (const mark of document.querySelectorAll("mark.hit")) mark.replaceWith(mark.textContent);
  list.normalize();
  for (const { element, text, types, parts } of queries) {
    const fits = !type.value || types.includes(type.value);
    element.hidden = !(fits && wanted.every((word) => text.includes(word)));
    if (!element.hidden && typed.trim().length > 1 && wanted.length) {
      for (const part of parts) highlight(part, new RegExp(`(${escaped.join("|")})`, "i"));
    }
  }
  // The query with the typed id comes first, then those whose ids hold it, then the rest.
  const place = ({ id }) => (wanted.includes(id) ? 0 : wanted.some((word) => id.includes(word)) ? 1 : 2);
  list.append(...queries.toSorted((a, b) => place(a) - place(b)).map(({ element }) => element));
  count.value = `${queries.filter(({ element }) => !element.hidden).length} of ${queries.length} queries`;
}

words.addEventListener("input", filter);
type.addEventListener("change", filter);
// On going back, the browser fills the controls in again after this script has run.
addEventListener("pageshow", () => setTimeout(filter));
filter();
