// A table that is too wide for the page is set smaller, or else row by row with each cell under its column's name.

function fitTables() {
  for (const table of document.querySelectorAll("table.fitted")) {
    const names = [...table.rows[0].cells].map((cell) => cell.textContent);
    const fitsAs = (style) => {
      table.className = `fitted ${style}`;
      return table.offsetWidth <= table.parentElement.clientWidth;
    };
    if (fitsAs("") || fitsAs("compact")) continue;
    for (const cell of table.querySelectorAll("td")) cell.dataset.name = names[cell.cellIndex];
    fitsAs("stacked");
  }
}

fitTables();
addEventListener("resize", fitTables);
