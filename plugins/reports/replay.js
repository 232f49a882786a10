for (const replay of document.querySelectorAll(".replay")) {
  const frames = replay.querySelectorAll("figure");
  const slider = replay.querySelector("input");
  const button = replay.querySelector("button");
  let shown = 0;
  let timer = null;

  const show = (index) => {
    frames[shown].hidden = true;
    shown = slider.value = index;
    frames[shown].hidden = false;
  };
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const play = () => {
    // About 20 seconds for the whole, but no frame for longer than it takes to read.
    timer = setInterval(() => show((shown + 1) % frames.length), Math.min(800, 20000 / frames.length));
    button.textContent = "Pause";
  };

  button.onclick = () => (timer ? pause() : play());
  slider.oninput = () => {
    pause();
    show(Number(slider.value));
  };
  show(0);
  play();
}
