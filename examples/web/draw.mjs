// Shows what the compiled digit classifier makes of a drawing.

import load from "./digits.mjs";

/** The model's images are 8 by 8, and each pixel is the ink in 4 by 4 of a finer bitmap. */
const SIDE = 8, BLOCK = 4, FINE = SIDE * BLOCK;
/** The training set's digits fill the height, are about this wide, and have strokes this thick. */
const WIDTH = 21, STROKE = 5.5;

const [pad, seen, scores, verdict, clear] = ["pad", "seen", "scores", "verdict", "clear"].map((id) =>
  document.getElementById(id));
const model = await load().catch((error) => {
  verdict.textContent = `The model cannot be loaded: ${error.message}`;
  throw error;
});
/** Each is a list of [x, y]. */
let strokes = [];

function paint(canvas, lines, lineWidth) {
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { lineWidth, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const line of lines) {
    pen.moveTo(...line[0]);
    for (const point of line) pen.lineTo(...point);
  }
  pen.stroke();
  return pen;
}

/** Scales and centres the drawing as the training set's were. */
function toPixels() {
  const [across, down] = [0, 1].map((axis) => {
    const values = strokes.flat().map((point) => point[axis]);
    const low = Math.min(...values), high = Math.max(...values);
    return { middle: (low + high) / 2, length: Math.max(high - low, 1) };
  });
  const scaleY = (FINE - STROKE) / down.length;
  const scaleX = Math.min(scaleY, (WIDTH - STROKE) / across.length);
  const place = ([x, y]) =>
    [FINE / 2 + (x - across.middle) * scaleX, FINE / 2 + (y - down.middle) * scaleY];
  const fine = Object.assign(document.createElement("canvas"), { width: FINE, height: FINE });
  const { data } = paint(fine, strokes.map((line) => line.map(place)), STROKE)
    .getImageData(0, 0, FINE, FINE);

  const pixels = new Float32Array(SIDE * SIDE);
  for (let y = 0; y < FINE; ++y)
    for (let x = 0; x < FINE; ++x)
      pixels[Math.floor(y / BLOCK) * SIDE + Math.floor(x / BLOCK)] +=
        data[4 * (y * FINE + x) + 3] / 255 / BLOCK ** 2;
  return pixels;
}

function update() {
  paint(pad, strokes, 18);
  const pixels = toPixels(), image = new ImageData(SIDE, SIDE);
  pixels.forEach((ink, i) => (image.data[4 * i + 3] = 255 * ink));
  seen.getContext("2d").putImageData(image, 0, 0);

  const isBlank = strokes.length === 0;
  const probabilities = isBlank ? new Float32Array(10) : model.run({ pixels }).probabilities;
  const best = isBlank ? -1 : probabilities.indexOf(Math.max(...probabilities));
  verdict.textContent = isBlank ? "The model runs in this page." : `That looks like ${best}.`;
  scores.innerHTML = Array.from(probabilities, (p, digit) => `
    <label class="${digit === best ? "best" : ""}">
      ${digit} <meter value="${p}"></meter> <output>${Math.round(100 * p)}%</output>
    </label>`).join("");
}

pad.onpointerdown = (event) => {
  pad.setPointerCapture(event.pointerId);
  strokes.push([[event.offsetX, event.offsetY]]);
  update();
};
pad.onpointermove = (event) => {
  if (!pad.hasPointerCapture(event.pointerId)) return;
  strokes.at(-1).push([event.offsetX, event.offsetY]);
  update();
};
clear.onclick = () => {
  strokes = [];
  update();
};
update();
