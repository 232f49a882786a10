// The picture, and the clicks that add up to a move. Each legal move names the cells to click, in order.

import { byId, element } from "./common.js";

const FEW = 0.36;
let view, play, drawn;
let clicked = [];

const continuing = (cells) =>
  view.legal.filter((move) => move.cells.length && cells.every((cell, index) => move.cells[index] === cell));

export function showBoard(newView, playMove) {
  if (view?.position !== newView.position) {
    clicked = [];
    const unplaced = newView.legal.filter((move) => !move.cells.length);
    byId("buttons").replaceChildren(
      ...unplaced.map(({ name }) => element("button", { className: "main", onclick: () => play(name) }, name)),
    );
  }
  [view, play] = [newView, playMove];
  draw(view.picture);
}

export function draw(picture) {
  if (picture !== drawn) {
    byId("board").replaceChildren(new DOMParser().parseFromString(picture, "image/svg+xml").documentElement);
    drawn = picture;
  }
  const next = new Set(continuing(clicked).map((move) => move.cells[clicked.length]));
  const first = new Set(continuing([]).map((move) => move.cells[0]));
  const shapes = byId("board").querySelectorAll("[data-cell]");
  // Where a piece can be placed on few of the cells, as in Reversi, they are marked from the start.
  const few = first.size < FEW * shapes.length && view.legal.every((move) => move.cells.length < 2);
  for (const shape of shapes) {
    const cell = Number(shape.dataset.cell);
    shape.classList.toggle("open", next.has(cell) || first.has(cell));
    shape.classList.toggle("target", next.has(cell) && clicked.length > 0);
    shape.classList.toggle("offered", few && first.has(cell));
    shape.classList.toggle("held", clicked.includes(cell));
  }
}

function click(cell) {
  // A click that fits no move picks another piece, or lets go of this one.
  const attempts = [[...clicked, cell], ...(clicked.includes(cell) ? [] : [[cell]])];
  clicked = attempts.find((cells) => continuing(cells).length) ?? [];
  const whole = continuing(clicked).find((move) => move.cells.length === clicked.length);
  if (whole) {
    clicked = [];
    play(whole.name);
  }
  draw(drawn);
}

// A live analysis redraws the board at any moment, and a browser drops a click whose element has gone.
byId("board").addEventListener("pointerup", (event) => {
  const shape = event.target.closest("[data-cell]");
  if (shape && event.button === 0) click(Number(shape.dataset.cell));
});
