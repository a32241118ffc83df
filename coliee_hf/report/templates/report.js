const [words, fate, count] = ["words", "fate", "count"].map((id) => document.getElementById(id));
const queries = Array.from(document.querySelectorAll(".query"), (element) => ({
  element,
  text: Array.from(element.querySelectorAll(".id, .text"), (part) => part.textContent)
    .join(" ")
    .toLowerCase(),
  fates: element.dataset.fates.split("|"),
}));

function filter() {
  const wanted = words.value.toLowerCase().split(/\s+/);
  for (const { element, text, fates } of queries) {
    const fits = !fate.value || fates.includes(fate.value);
    element.hidden = !(fits && wanted.every((word) => text.includes(word)));
  }
  count.value = `${queries.filter(({ element }) => !element.hidden).length} of ${queries.length}`;
}

words.addEventListener("input", filter);
fate.addEventListener("change", filter);
filter();
