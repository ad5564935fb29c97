// What the viewer and the transparent overlay share: the feed, and drawing its boxes.

const COLOURS = ["#3ee6a0", "#5cc8ff", "#ffc857", "#ff8fb1", "#b9a2ff", "#ff9e5e"];
const RETRY_MS = 700;

export const colourOf = (track) => COLOURS[track % COLOURS.length];

// Each message is a line of JSON, then a JPEG file or nothing. The server sends more only as we answer.
export function follow(path, onMessage, onClose) {
  const address = new URL(path, location.href);
  address.protocol = "ws:";
  const socket = new WebSocket(address);
  socket.binaryType = "arraybuffer";
  let turn = Promise.resolve();
  socket.onmessage = ({ data }) => {
    const bytes = new Uint8Array(data);
    const end = bytes.indexOf(10);
    const record = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
    const jpeg = bytes.length > end + 1 ? new Blob([bytes.subarray(end + 1)], { type: "image/jpeg" }) : null;
    turn = turn
      .then(() => onMessage(record, jpeg))
      .catch(console.error)
      .then(() => socket.readyState === WebSocket.OPEN && socket.send("more"));
  };
  socket.onclose = () => {
    turn.then(onClose);
    setTimeout(() => follow(path, onMessage, onClose), RETRY_MS);
  };
}

export function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

export function drawBoxes(canvas, record, { isMirrored = false, hasLabels = true } = {}) {
  const pen = canvas.getContext("2d");
  const scale = canvas.width / record.width;
  // Labels keep their size on screen, whatever the picture is scaled to.
  const unit = Math.max(canvas.width / canvas.clientWidth, canvas.height / canvas.clientHeight) || 1;
  const quads = record.boxes.map(({ quad }) => {
    const corners = quad.map(([x, y]) => [(isMirrored ? record.width - x : x) * scale, y * scale]);
    return isMirrored ? [1, 0, 3, 2].map((n) => corners[n]) : corners;
  });
  pen.lineJoin = "round";
  record.boxes.forEach((box, n) => {
    pen.beginPath();
    quads[n].forEach((corner) => pen.lineTo(...corner));
    pen.closePath();
    for (const [colour, width] of [["#000a", 3.5], [colourOf(box.track), 1.8]]) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width * unit });
      pen.stroke();
    }
  });
  const size = Math.min(Math.max(canvas.width / unit / 65, 9), 22) * unit;
  const taken = [...quads];
  const oldestFirst = [...quads.keys()].sort((a, b) => record.boxes[a].track - record.boxes[b].track);
  for (const n of hasLabels ? oldestFirst : []) {
    if (record.boxes[n].text) taken.push(drawLabel(pen, record.boxes[n], quads[n], taken, size));
  }
}

// Along the line: above it, or else below or beside it, wherever it hides no other line or label. Returns its corners.
function drawLabel(pen, box, quad, quads, size) {
  const [[x, y], [rightX, rightY], , [downX, downY]] = quad;
  const angle = Math.atan2(rightY - y, rightX - x);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  pen.font = `600 ${size}px system-ui, sans-serif`;
  const height = 1.4 * size;
  const width = Math.min(pen.measureText(box.text).width + 0.8 * size, pen.canvas.width);
  const gap = 0.15 * size;
  const others = quads.filter((other) => other !== quad).map((other) => {
    const along = other.map(([px, py]) => (px - x) * cos + (py - y) * sin);
    const across = other.map(([px, py]) => (py - y) * cos - (px - x) * sin);
    return [Math.min(...along), Math.min(...across), Math.max(...along), Math.max(...across)];
  });
  const inView = Math.abs(angle) < 0.3 ? Math.max(Math.min(0, pen.canvas.width - x - width), -x) : 0;
  const places = [
    [inView, -height - gap],
    [inView, Math.hypot(downX - x, downY - y) + gap],
    [Math.hypot(rightX - x, rightY - y) + 2 * gap, 0],
  ];
  const isFree = ([left, top]) => {
    const middleY = y + (left + width / 2) * sin + (top + height / 2) * cos;
    const endX = x + (left + width) * cos - top * sin;
    const isInside = middleY > height / 2 && middleY < pen.canvas.height - height / 2 && endX < pen.canvas.width + 1;
    const slack = height / 4;
    return isInside && !others.some(([l, t, r, b]) => l < left + width && r > left && t < top + height - slack && b > top + slack);
  };
  const [left, top] = places.find(isFree) ?? places[y > height ? 0 : 1];
  pen.save();
  pen.transform(cos, sin, -sin, cos, x, y);
  pen.fillStyle = colourOf(box.track);
  pen.beginPath();
  pen.roundRect(left, top, width, height, 0.25 * size);
  pen.fill();
  Object.assign(pen, { fillStyle: "#0e1116", textBaseline: "middle", textAlign: "left" });
  pen.fillText(box.text, left + 0.4 * size, top + 0.54 * height, width - 0.8 * size);
  pen.restore();
  const corners = [[left, top], [left + width, top], [left + width, top + height], [left, top + height]];
  return corners.map(([along, across]) => [x + along * cos - across * sin, y + along * sin + across * cos]);
}
