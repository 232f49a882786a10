// The server holds the game. The page shows its latest view, and waits for the next.

import { draw, showBoard } from "./board.js";
import { choose } from "./chooser.js";
import { ask, byId, element, say, titled } from "./common.js";

const RETRY_MILLISECONDS = 2000;
let view = { version: 0 };
let isMoving = false;
let previewed = null; // the candidate whose variation is on the board

async function command(name, body = {}) {
  try {
    const answer = await ask(name, typeof body === "string" ? body : JSON.stringify(body));
    say("error", answer.failure);
    show(answer);
  } catch (error) {
    say("error", error.message);
  }
}

async function play(name) {
  if (isMoving) return; // a double click is one move
  isMoving = true;
  await command("move", { name, position: view.position });
  isMoving = false;
}

const goTo = (index) => command("show", { index });
const newGame = () => choose(view, show).catch((error) => say("error", error.message));

function show(next) {
  if (next.version <= view.version) return;
  const [former, hasMoved] = [view, next.position !== view.position];
  view = next;
  if (!view.game) return;
  if (view.failure !== former.failure) say("error", view.failure);
  if (hasMoved) [previewed, isMoving] = [null, false];
  byId("title").textContent = titled(view.game.name);
  document.title = `${titled(view.game.name)} · Playout`;
  byId("save").download = `${view.game.name}.json`;
  byId("save").hidden = document.querySelector("main").hidden = false;
  showBoard(previewed ? { ...view, picture: previewed.picture ?? view.picture } : view, play);
  showPlayers();
  showAdvice();
  showValues();
  if (hasMoved) showMoves();
}

function showPlayers() {
  byId("status").textContent = view.status;
  byId("status").classList.toggle("busy", view.agent_thinks);
  const card = ({ side, agent, strength, points }, player) => {
    const who = agent ? `${agent}${strength.includes(":") ? `, ${strength.split(": ")[1]}` : ""}` : "Person";
    const total = view.counts_points ? [element("output", {}, String(+points.toPrecision(4)))] : [];
    return element("li", { ariaCurrent: player === view.player }, element("b", {}, side), element("span", {}, who), ...total);
  };
  byId("seats").replaceChildren(...view.seats.map(card));
  const isWatching = view.seats.every((seat) => seat.agent) && view.player !== null;
  Object.assign(byId("pause"), { textContent: view.waits ? "Play on" : "Pause", hidden: !(view.waits || isWatching) });
  byId("pause").classList.toggle("main", view.waits);
  byId("undo").disabled = view.moves.length === 0;
  byId("back").disabled = view.shown === 0;
  byId("forward").disabled = view.shown === view.moves.length;
  byId("hint").disabled = !view.analyst || view.player === null || view.agent_thinks;
  Object.assign(byId("analysis"), { ariaPressed: view.analyses, disabled: !view.analyst });
  byId("typed").disabled = !view.person_moves;
}

function showAdvice() {
  byId("advice").hidden = !(view.analyses || view.advises || view.candidates.length);
  const work = view.iterations ? `, ${view.iterations.toLocaleString("en")} iterations` : "";
  byId("analyst").textContent = `${view.analyses ? "Analysis" : "Hint"} by ${view.analyst}${work}`;
  byId("analyst").classList.toggle("busy", view.advises);
  const row = ({ name, visits, value, line }) => {
    const cells = [name, visits ? visits.toLocaleString("en") : "", value, line.join(" ")];
    const made = element("tr", { className: name === previewed?.name ? "previewed" : "" });
    made.append(...cells.map((text) => element("td", {}, text)));
    made.dataset.move = name;
    return made;
  };
  byId("candidates").replaceChildren(...view.candidates.map(row));
}

/** Draws the variation of a candidate, or the position again for no `name`. */
async function preview(name) {
  if (name === previewed?.name) return;
  const own = (previewed = name === undefined ? null : { name });
  showAdvice();
  if (own) own.picture = (await ask(`variation?move=${encodeURIComponent(name)}`)).picture;
  if (own === previewed) draw(own?.picture ?? view.picture);
}

function showValues() {
  const step = 100 / Math.max(view.values.length - 1, 1);
  const points = view.values.flatMap((value, index) => (value === null ? [] : [[index * step, -value]]));
  byId("values").hidden = points.length < 2;
  if (points.length < 2) return;
  const curve = `M${points.join("L")}`;
  const paths = { curve, area: `${curve}V0H${points[0][0]}Z`, now: `M${view.shown * step} -1.1V1.1` };
  for (const [name, path] of Object.entries(paths)) byId("values").querySelector(`.${name}`).setAttribute("d", path);
  byId("values").querySelector("figcaption").textContent = `Value for ${view.seats[0].side}, from a loss to a win`;
}

function showMoves() {
  const item = (name, index) =>
    element("li", { ariaCurrent: index + 1 === view.shown }, element("button", { onclick: () => goTo(index + 1) }, name));
  const list = byId("moves");
  list.replaceChildren(...view.moves.map(item));
  list.scrollTop = (list.children[view.shown - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
  byId("legal").replaceChildren(...view.legal.map(({ name }) => new Option(name)));
}

byId("new").onclick = newGame;
byId("undo").onclick = () => command("undo");
byId("hint").onclick = () => command("hint");
byId("analysis").onclick = () => command("analysis", { on: !view.analyses });
byId("pause").onclick = () => command("pause", { on: !view.waits });
byId("back").onclick = () => goTo(view.shown - 1);
byId("forward").onclick = () => goTo(view.shown + 1);
byId("load").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  await command("load", await target.files[0].text());
  target.value = "";
};
byId("typing").onsubmit = (event) => {
  event.preventDefault();
  play(byId("typed").value);
  byId("typed").value = "";
};
byId("candidates").onpointerover = (event) => preview(event.target.closest("tr")?.dataset.move);
byId("candidates").onpointerleave = (event) => event.pointerType === "mouse" && preview();
byId("board").onpointerenter = () => preview();
byId("values").onclick = (event) => {
  const { left, width } = byId("values").getBoundingClientRect();
  goTo(Math.round(((event.clientX - left) / width) * view.moves.length));
};
document.onkeydown = (event) => {
  const index = { ArrowLeft: view.shown - 1, ArrowRight: view.shown + 1, Home: 0, End: view.moves?.length }[event.key];
  if (view.game && index !== undefined && !event.altKey && !event.target.closest("input, dialog")) {
    event.preventDefault();
    goTo(index);
  }
};

for (let isCut = false; ; ) {
  try {
    const isFirst = view.version === 0;
    show(await ask(`view?seen=${isCut ? 0 : view.version}`));
    if (isCut) say("error", "");
    if (isFirst && !view.game) newGame();
    isCut = false;
  } catch (error) {
    if (!(error instanceof TypeError)) reportError(error);
    say("error", "The server does not answer. If the command has ended, start it again and open its new address.");
    isCut = true;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}
