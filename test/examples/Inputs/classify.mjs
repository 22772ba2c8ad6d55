// node classify.mjs digits.mjs samples.txt

import { readFileSync } from "node:fs";

const model = await (await import(process.argv[2])).default();
const samples = readFileSync(process.argv[3], "utf8").trim().split("\n");
const right = samples.filter((line) => {
  const [label, ...inks] = line.split(" ").map(Number);
  const { probabilities } = model.run({ pixels: Float32Array.from(inks, (ink) => ink / 16) });
  return probabilities[label] > 0.5;
});
console.log(`${right.length} of ${samples.length} right`);
