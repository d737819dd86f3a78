"use strict";
const FEWEST_ROWS_TO_FILTER = 13;
const words = new Intl.Collator(undefined, { numeric: true });

function sortable(table, rows) {
  const heads = [...table.tHead.rows[0].cells];
  heads.forEach((head, at) => head.addEventListener("click", () => {
    const numeric = head.classList.contains("n");
    // Clicks go round: ascending, descending, and the order that the table came in.
    const order = { null: "ascending", ascending: "descending" }[head.getAttribute("aria-sort")];
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    if (!order) return table.tBodies[0].append(...rows);
    head.setAttribute("aria-sort", order);
    const sign = order === "ascending" ? 1 : -1;
    const value = (text) => parseFloat(text.replace(/[,<]/g, "").replace("∞", "Infinity"));
    table.tBodies[0].append(...[...rows].sort((one, other) => {
      const [a, b] = [one, other].map((row) => row.cells[at].textContent);
      if (!a || !b) return !a - !b;
      return sign * (numeric ? value(a) - value(b) : words.compare(a, b));
    }));
  }));
}

function filterable(table, rows) {
  const [label, input, count] = ["label", "input", "span"].map((tag) => document.createElement(tag));
  const texts = rows.map((row) => [...row.cells].map((c) => c.textContent).join(" ").toLowerCase());
  Object.assign(input, { type: "search", placeholder: "Filter rows", ariaLabel: "Filter rows" });
  const update = () => {
    const wanted = input.value.toLowerCase().split(/\s+/);
    rows.forEach((row, at) => { row.hidden = !wanted.every((word) => texts[at].includes(word)); });
    const shown = rows.filter((row) => !row.hidden).length;
    count.textContent = `${shown < rows.length ? `${shown} of ` : ""}${rows.length} rows`;
  };
  input.addEventListener("input", update);
  update();
  label.className = "filter";
  label.append(input, count);
  table.parentElement.before(label);
}

for (const table of document.querySelectorAll("table")) {
  const rows = [...table.tBodies[0].rows];
  sortable(table, rows);
  if (rows.length >= FEWEST_ROWS_TO_FILTER) filterable(table, rows);
}
