// Searches and orders the table of students. Without this script, the table is shown whole.
"use strict";

const FIRST_ROWS = 50; // Laying out thousands of rows at each key would make typing slow.

const query = document.getElementById("query");
const order = document.getElementById("order");
const showAll = document.getElementById("show-all");
const body = document.querySelector("#students tbody");

// Drops case and accents, so that "jose" finds José.
function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

const students = [...body.rows].map((row) => ({
  row,
  identity: plain(row.dataset.identity),
  keywords: " " + plain(row.dataset.keywords),
  score: parseFloat(row.querySelector(".score").textContent),
}));

// Among keywords only the start of a word counts, or "ann" would find all who failed `scanner`.
function has(student, word) {
  const isKeyword = [" ", ".", "_"].some((gap) => student.keywords.includes(gap + word));
  return isKeyword || student.identity.includes(word);
}

// Those with no score come last in either order.
function byScore(first, second) {
  const lastness = isNaN(first.score) - isNaN(second.score);
  return lastness || Number(order.value) * (first.score - second.score) || 0;
}

function update(most) {
  const words = plain(query.value).split(/[\s,]+/).filter(Boolean);
  const found = students.filter((student) => words.every((word) => has(student, word)));
  if (order.value !== "0") found.sort(byScore);

  found.forEach(({ row }, place) => row.classList.toggle("only-in-print", place >= most));
  body.replaceChildren(...found.map(({ row }) => row));
  showAll.hidden = found.length <= most;
  showAll.textContent = `Show all ${found.length}`;
  document.getElementById("found").textContent = words.length
    ? `“${query.value.trim()}” matches ${found.length} of ${students.length}.`
    : "";
}

query.addEventListener("input", () => update(FIRST_ROWS));
order.addEventListener("change", () => update(FIRST_ROWS));
showAll.addEventListener("click", () => update(Infinity));
// Going back from a feedback page fills the controls in again, and sends no input event.
window.addEventListener("pageshow", (event) => event.persisted || update(FIRST_ROWS));
document.getElementById("controls").hidden = false;
update(FIRST_ROWS);
