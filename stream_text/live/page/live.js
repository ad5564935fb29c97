import { colourOf, drawBoxes, follow, resize } from "./feed.js";

const MOST_TEXTS = 300;
const FIGURES_MS = 400;
const element = (id) => document.getElementById(id);
const isOn = (id) => element(id).getAttribute("aria-pressed") === "true";
const canvas = element("picture");
const list = element("texts");
const entries = new Map(); // the newest of each track
let shown = null;
let waiting = []; // texts that came during a pause
let figuresAt = 0;

function draw() {
  if (!shown) return;
  const { record, bitmap } = shown;
  const scale = Math.max(1, Math.min(canvas.clientWidth * devicePixelRatio, 1920) / bitmap.width);
  resize(canvas, Math.round(bitmap.width * scale), Math.round(bitmap.height * scale));
  const pen = canvas.getContext("2d");
  pen.save();
  if (isOn("mirror")) pen.transform(-1, 0, 0, 1, canvas.width, 0);
  pen.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
  pen.restore();
  drawBoxes(canvas, record, { isMirrored: isOn("mirror"), hasLabels: isOn("labels") });
}

// A clock that ticks, a crawl that grows and a better reading take the place of what was listed.
function goesOn(before, text) {
  const [old, fresh] = [before, text].map((line) => line.toLowerCase().replace(/[^\p{L}]/gu, ""));
  const stem = old.slice(-12, -1); // the last glyph may have been cut in two
  return old === fresh || (stem.length > 5 ? fresh.includes(stem) : stem !== "" && fresh.startsWith(stem));
}

function addText({ track, text, at }) {
  let entry = entries.get(track);
  if (!entry || !goesOn(entry.querySelector("bdi").textContent, text)) {
    entry?.classList.remove("showing");
    entry = document.createElement("li");
    entry.appendChild(document.createElement("button")).append(document.createElement("bdi"), document.createElement("time"));
    entry.dataset.track = track;
    entry.style.setProperty("--colour", colourOf(track));
    Object.assign(entry.querySelector("time"), { className: "faint", textContent: new Date(1000 * at).toTimeString().slice(0, 8) });
    entries.set(track, entry);
    list.prepend(entry);
  }
  entry.querySelector("bdi").textContent = text;
  element("hint").hidden = true;
  while (list.children.length > MOST_TEXTS) {
    const oldest = list.lastElementChild;
    if (entries.get(+oldest.dataset.track) === oldest) entries.delete(+oldest.dataset.track);
    oldest.remove();
  }
}

function setState(state) {
  if (element("state").textContent === state) return;
  element("state").textContent = state;
  element("state").classList.toggle("live", state === "live");
  document.body.classList.toggle("stale", state === "no signal");
}

async function receive(record, jpeg) {
  setState(isOn("pause") ? "paused" : record.state);
  if (performance.now() - figuresAt > FIGURES_MS) {
    figuresAt = performance.now();
    element("name").textContent = record.name;
    element("fps").textContent = record.state === "no signal" ? 0 : record.fps.toFixed(0);
    element("delay").textContent = (1000 * record.delay).toFixed(0);
    element("dropped").textContent = record.dropped;
  }
  waiting = [...waiting, ...record.texts].slice(-MOST_TEXTS);
  if (isOn("pause")) return;
  waiting.splice(0).forEach(addText);
  const tracks = new Set(record.state === "live" ? record.boxes?.map((box) => box.track) : []);
  entries.forEach((entry, track) => entry.classList.toggle("showing", tracks.has(track)));
  if (jpeg && !document.hidden) {
    const bitmap = await createImageBitmap(jpeg);
    if (isOn("pause")) return bitmap.close();
    shown?.bitmap.close();
    shown = { record, bitmap };
    canvas.dataset.frame = record.frame;
    draw();
  }
}

async function copy(text, source) {
  await navigator.clipboard.writeText(text);
  source.classList.add("copied");
  setTimeout(() => source.classList.remove("copied"), 900);
}

for (const id of ["pause", "mirror", "labels"]) {
  element(id).onclick = () => {
    element(id).setAttribute("aria-pressed", !isOn(id));
    draw();
  };
}
element("snapshot").onclick = () => canvas.toBlob((png) => {
  const name = `stream-text-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.png`;
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(png), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
});
element("copy-all").onclick = ({ target }) => {
  copy([...list.querySelectorAll("bdi")].map((line) => line.textContent).reverse().join("\n"), target);
};
list.onclick = ({ target }) => {
  const entry = target.closest("li");
  if (entry) copy(entry.querySelector("bdi").textContent, entry);
};
document.onkeydown = ({ key, ctrlKey, metaKey, altKey }) => {
  if (!ctrlKey && !metaKey && !altKey) document.querySelector(`nav [title="${CSS.escape(key.toUpperCase())}"]`)?.click();
};
window.onresize = draw;
follow("frames", receive, () => setState("ended"));
