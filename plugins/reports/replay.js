// The viewer of replays.py. Text enters the page only as textContent, and pictures only through <img>.

const WIDEST_DRAWING = 100; // characters

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function mark(buttons, current) {
  [...buttons].forEach((button, index) => button.setAttribute("aria-current", index === current));
}

function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const short = (value) => String(Number(value.toPrecision(2)));

// Draws the curves, and returns a function that moves the cursor to a frame.
function drawGraph(graph, curves, last) {
  const known = curves.flatMap(([, values]) => values).filter((value) => value !== null);
  let [low, high] = [Math.min(0, ...known), Math.max(0, ...known)];
  if (low >= -1 && high <= 1) [low, high] = [-1, 1];
  const y = (value) => (high - value) / (high - low);
  const lines = curves.map(([, values], index) => {
    const points = values.flatMap((value, at) => (value === null ? [] : `${at / last} ${y(value)}`));
    return shape("path", { class: `curve${index}`, d: points.length ? `M${points.join("L")}h0` : "" });
  });
  const cursor = shape("path", { class: "cursor" });
  const readings = curves.map(() => element("b"));
  graph.querySelector("svg").replaceChildren(shape("path", { class: "zero", d: `M0 ${y(0)}H1` }), cursor, ...lines);
  graph.querySelector(".scale").replaceChildren(...[high, low].map((end) => element("span", {}, short(end))));
  graph.querySelector(".legend").replaceChildren(
    ...curves.map(([name], index) => element("li", { className: `curve${index}` }, `${name} `, readings[index])),
  );
  return (at) => {
    cursor.setAttribute("d", `M${at / last} 0V1`);
    curves.forEach(([, values], index) => {
      const value = values.slice(0, at + 1).findLast((value) => value !== null);
      readings[index].textContent = value === undefined ? "" : high - low === 2 ? value.toFixed(2) : short(value);
    });
  };
}

// The largest text so far sets the size, so that it holds still. Lines of prose wrap instead.
function showText(pre, content) {
  const lines = content.split("\n");
  const columns = Math.max(...lines.map((line) => line.length));
  const sizes = columns > WIDEST_DRAWING ? { columns: 40, rows: 18 } : { columns, rows: lines.length };
  for (const [name, size] of Object.entries(sizes)) {
    pre.style.setProperty(`--${name}`, Math.max(1, size, pre.style.getPropertyValue(`--${name}`)));
  }
  pre.textContent = content;
}

function moveButton(move, onclick) {
  const [, number = "", name] = move.match(/^(\d+\. )?(.*)/s);
  return element("button", { tabIndex: -1, onclick }, element("small", {}, number), name);
}

async function startViewer(viewer) {
  const [picture, text, choices, caption, slider, playButton, graph, list, data] = [
    "img", "pre", ".choices", ".caption", "input", ".play", ".graph", ".moves", "script",
  ].map((selector) => viewer.querySelector(selector));
  const { replays, frames: packed } = JSON.parse(data.textContent);
  const [lines, frames] = await unpack(packed);
  let chosen, shown, last, moveCursor, timer;

  function show(index) {
    shown = slider.value = Math.max(0, Math.min(last, index));
    const [kind, numbers] = frames[chosen][shown];
    const content = numbers.map((number) => lines[number]).join("\n");
    viewer.dataset.kind = kind;
    picture.hidden = kind === "text";
    text.hidden = kind !== "text";
    if (kind === "text") showText(text, content);
    if (kind === "svg") picture.src = `data:image/svg+xml,${encodeURIComponent(content)}`;
    if (kind === "png") picture.src = `data:image/png;base64,${content}`;
    caption.textContent = picture.alt = replays[chosen].captions[shown];
    moveCursor(shown);
    mark(list.children, shown - 1);
    list.scrollTop = (list.children[shown - 1]?.offsetTop ?? 0) - list.clientHeight / 2;
  }

  function pause() {
    timer = clearInterval(timer);
    playButton.textContent = "Play";
  }

  function play() {
    // About 20 seconds for the whole, but no frame for longer than it takes to read.
    timer = setInterval(() => show((shown + 1) % (last + 1)), Math.min(800, 20000 / (last + 1)));
    playButton.textContent = "Pause";
  }

  function goTo(index) {
    pause();
    show(index);
  }

  function choose(index) {
    chosen = (index + replays.length) % replays.length;
    const { captions, moves, curves } = replays[chosen];
    last = slider.max = captions.length - 1;
    mark(choices.children, chosen);
    list.replaceChildren(...moves.map((move, at) => moveButton(move, () => goTo(at + 1))));
    list.style.setProperty("--longest", Math.max(8, ...moves.map((move) => move.length)));
    list.hidden = !moves.length;
    graph.hidden = !curves.length;
    moveCursor = drawGraph(graph, curves, Math.max(last, 1));
    goTo(moves.length ? last : 0); // a game opens at its end, which says more than an empty board
  }

  const keys = {
    ArrowLeft: () => goTo(shown - 1),
    ArrowRight: () => goTo(shown + 1),
    Home: () => goTo(0),
    End: () => goTo(last),
    ...(replays.length > 1 && { ArrowUp: () => choose(chosen - 1), ArrowDown: () => choose(chosen + 1) }),
  };
  document.addEventListener("keydown", (event) => {
    // Until a viewer is clicked, the first takes left and right, and the other keys scroll the page.
    const focused = document.activeElement.closest(".viewer");
    const isMeant = focused ? focused === viewer : /Left|Right/.test(event.key) && viewer === document.querySelector(".viewer");
    if (!isMeant || !keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (list.contains(document.activeElement)) viewer.focus({ preventScroll: true }); // the list may be replaced
    keys[event.key]();
  });
  for (const button of viewer.querySelectorAll("[data-step]")) {
    button.onclick = () => goTo(shown + Number(button.dataset.step));
  }
  playButton.onclick = () => (timer ? pause() : play());
  slider.oninput = () => goTo(Number(slider.value));
  graph.querySelector("svg").onclick = (event) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    goTo(Math.round(((event.clientX - left) / width) * last));
  };
  choices.append(...replays.map(({ title }, index) => element("button", { onclick: () => choose(index) }, title)));
  choices.hidden = replays.length < 2;
  choose(0);
  const isFilm = list.hidden && viewer.dataset.kind !== "svg"; // boards are studied, and the rest is watched
  if (isFilm && !matchMedia("(prefers-reduced-motion)").matches) play();
}

document.querySelectorAll(".viewer").forEach(startViewer);
