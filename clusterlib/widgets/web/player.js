// Plays the frames that were drawn when the file was saved. `root` is the player's element.
const { frames, start, interval } = JSON.parse(root.querySelector("script").textContent);
const find = (name) => root.querySelector(`.cl-${name}`);
const all = (name) => root.querySelectorAll(`.cl-${name}`);
const last = frames.length - 1;
let index = 0;
let timer = null;
let quiz = false;
let asking = false;

function show(target) {
  index = Math.max(0, Math.min(target, last));
  asking = false;
  find("step").value = index;
  frames[index].lanes.forEach((lane, n) => {
    all("picture")[n].src = lane.picture;
    all("words")[n].innerHTML = lane.words;
    all("aside")[n].innerHTML = lane.code;
  });
}

function advance(target) {
  for (let next = index + 1 + asking; quiz && next <= Math.min(target, last); next++) {
    if (frames[next].question) return ask(next);
  }
  show(target);
}

function ask(next) {
  pause();
  show(next - 1);
  asking = true;
  const { text, options } = frames[next].question;
  find("aside").innerHTML = text;
  for (const [option, verdict] of options) {
    const button = find("aside").appendChild(document.createElement("button"));
    button.textContent = option;
    button.onclick = () => {
      show(next);
      find("aside").innerHTML = verdict;
    };
  }
}

function pause() {
  clearInterval(timer);
  timer = null;
  find("play").textContent = "Play";
}

function play() {
  const tick = () => (index < last ? advance(index + 1) : pause());
  find("play").textContent = "Pause";
  timer = setInterval(tick, interval);
  index < last ? tick() : show(0);
}

function nextKey() {
  const found = frames.findIndex((frame, n) => n > index && frame.key);
  return found < 0 ? last : found;
}

const moves = {
  first: () => show(0),
  back: () => show(index - 1),
  next: () => advance(index + 1),
  last: () => show(last),
  key: () => advance(nextKey()),
};
for (const [name, move] of Object.entries(moves)) {
  find(name).onclick = () => (pause(), move());
}
find("play").onclick = () => (timer ? pause() : play());
find("step").max = last;
find("step").oninput = () => (pause(), show(Number(find("step").value)));
find("quiz").hidden = !frames.some((frame) => frame.question);
find("quiz").onclick = () => {
  quiz = !quiz;
  find("quiz").setAttribute("aria-pressed", quiz);
  const ahead = frames.findIndex((frame, n) => n > index && frame.question);
  quiz ? ask(ahead < 0 ? frames.findIndex((frame) => frame.question) : ahead) : show(index);
};
show(start);
