// A table that is too wide for the page is shown row by row, each cell under its column's name.

function fitTables() {
  for (const table of document.querySelectorAll("table.fitted")) {
    const names = [...table.rows[0].cells].map((cell) => cell.textContent);
    table.classList.remove("stacked");
    if (table.offsetWidth <= table.parentElement.clientWidth) continue;
    for (const cell of table.querySelectorAll("td")) cell.dataset.name = names[cell.cellIndex];
    table.classList.add("stacked");
  }
}

fitTables();
addEventListener("resize", fitTables);
