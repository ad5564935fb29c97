import { drawBoxes, follow, resize } from "./feed.js";

const canvas = document.getElementById("picture");
const wishes = new URLSearchParams(location.search);
const clear = () => canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);

follow("boxes", (record) => {
  clear();
  if (record.state !== "live" || !record.boxes) return;
  resize(canvas, record.width, record.height);
  drawBoxes(canvas, record, { isMirrored: wishes.has("mirror"), hasLabels: !wishes.has("no-labels") });
}, clear);
