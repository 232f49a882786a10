// The dialog that starts a game. It shows only what the server offers.

import { ask, byId, element, say, titled } from "./common.js";

const PERSON = "";
const ORDINALS = ["First", "Second", "Third", "Fourth"];
let readSettings = () => ({});
let readSeats = () => [];
let asked = 0;

function select(options, value, label) {
  const made = element("select", { ariaLabel: label }, ...options.map(([text, own]) => new Option(text, own)));
  if (options.some(([, own]) => own === value)) made.value = value;
  return made;
}

function showSettings(settings) {
  const inputs = settings.map(([name, value]) => {
    const kind = typeof value === "boolean" ? { type: "checkbox", checked: value } : { type: "number", step: "any", value };
    return element("input", { name, required: kind.type === "number", ...kind });
  });
  byId("settings").replaceChildren(...inputs.map((input) => element("label", {}, titled(input.name), input)));
  const read = (input) => [input.name, input.type === "checkbox" ? input.checked : input.valueAsNumber];
  readSettings = () => Object.fromEntries(inputs.map(read));
}

function seatRow(agents, seat, title) {
  const players = [["Person", PERSON], ...agents.map((label) => [label, label])];
  const player = select(players, seat.agent ?? PERSON, title);
  const strength = element("select", { ariaLabel: `${title}'s strength` });
  const offerStrengths = async (wanted) => {
    const agent = player.value;
    Object.assign(strength, { length: 0, hidden: true });
    const { strengths = [], usual } = agent ? await ask(`strengths?agent=${encodeURIComponent(agent)}`) : {};
    if (agent !== player.value) return;
    strength.replaceChildren(...strengths.map((own) => new Option(own)));
    Object.assign(strength, { value: strengths.includes(wanted) ? wanted : usual, hidden: strengths.length < 2 });
  };
  player.onchange = () => offerStrengths(strength.value);
  offerStrengths(seat.strength);
  const read = () => ({ agent: player.value || null, strength: strength.value || null });
  return { row: element("div", { className: "seat" }, element("span", {}, title), player, strength), read };
}

function showSeats(agents, seats) {
  const title = (index) => (seats.length === 1 ? "Player" : `${ORDINALS[index] ?? `${index + 1}th`} player`);
  const rows = seats.map((seat, index) => seatRow(agents, seat, title(index)));
  const swap = () => showSeats(agents, readSeats().reverse());
  const swapper = seats.length === 2 ? [element("button", { type: "button", onclick: swap }, "Change sides")] : [];
  byId("players").replaceChildren(...rows.map(({ row }) => row), ...swapper);
  readSeats = () => rows.map(({ read }) => read());
}

/** Offers the settings and the agents of the chosen game. Those of `current` are kept where they fit. */
async function offer(current, settings = {}) {
  const [game, number] = [byId("game").value, ++asked];
  byId("start").disabled = true;
  say("refusal", "");
  try {
    const choices = await ask("choices", JSON.stringify({ game, settings }));
    if (number !== asked) return;
    const fits = (seat) => !seat.agent || choices.agents.includes(seat.agent);
    showSettings(choices.settings);
    showSeats(choices.agents, current.length === choices.seats.length && current.every(fits) ? current : choices.seats);
    byId("start").disabled = false;
  } catch (error) {
    if (number === asked) say("refusal", error.message);
  }
}

export async function choose(view, show) {
  const { games, usual } = await ask("games");
  const group = (label, isBoardGame) => {
    const names = Object.keys(games).filter((name) => games[name] === isBoardGame);
    return element("optgroup", { label }, ...names.map((name) => new Option(titled(name), name)));
  };
  byId("game").replaceChildren(group("Board games", true), group("Other environments", false));
  byId("game").value = view.game?.name ?? usual;
  byId("game").onchange = () => offer(readSeats());
  byId("cancel").onclick = () => byId("chooser").close();
  byId("chooser").onsubmit = async (event) => {
    event.preventDefault();
    const board = byId("position").value.trim() ? byId("position").value : null;
    const choice = { game: byId("game").value, settings: readSettings(), seats: readSeats(), board };
    Object.assign(byId("start"), { disabled: true, textContent: "Preparing the game…" });
    try {
      show(await ask("new", JSON.stringify(choice)));
      byId("position").value = "";
      byId("chooser").close();
    } catch (error) {
      say("refusal", error.message);
    }
    Object.assign(byId("start"), { disabled: false, textContent: "Start" });
  };
  await offer(view.seats ?? [], view.game?.settings);
  byId("chooser").showModal();
}
