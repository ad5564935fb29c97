const dialog = document.querySelector("dialog");
const [video, image, code] = ["video", "img", "code"].map((tag) => dialog.querySelector(tag));
const unplayable = document.getElementById("unplayable");
const copy = document.getElementById("copy");

function show(part) {
  for (const other of [video, image, unplayable]) other.hidden = other !== part;
}

document.querySelector(".hits").onclick = ({ target }) => {
  const hit = target.closest("button")?.dataset;
  if (!hit) return;
  code.textContent = hit.command;
  copy.textContent = "Copy";
  if (hit.kind.startsWith("video")) {
    show(video);
    video.src = `${hit.file}#t=${hit.time}`;
    video.play().catch(() => {}); // its controls remain, and a real fault comes as an error event
  } else if (hit.kind) {
    show(image);
    image.src = hit.file;
  } else {
    show(unplayable);
  }
  dialog.showModal();
};
video.onerror = image.onerror = () => show(unplayable);
video.onloadedmetadata = () => {
  if (video.videoWidth) return; // otherwise it knows only the sound's codec
  video.pause();
  show(unplayable);
};
copy.onclick = () => navigator.clipboard.writeText(code.textContent).then(() => (copy.textContent = "Copied"));
document.getElementById("close").onclick = () => dialog.close();
dialog.onclose = () => {
  video.removeAttribute("src");
  video.load();
};
document.querySelector("select").onchange = ({ target }) => target.form.submit();
