// node browse.mjs FOLDER: draws digits on the page there in Chromium, prints what it says of each,
// and leaves a picture of the last in page.png.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";

const TYPES = { ".html": "text/html", ".mjs": "text/javascript", ".wasm": "application/wasm" };
/** Each is one stroke on the pad. */
const DRAWINGS = [
  [[160, 40], [100, 80], [85, 160], [100, 240], [160, 280], [220, 240], [235, 160], [220, 80], [160, 40]],
  [[90, 60], [160, 40], [215, 80], [150, 150], [230, 200], [215, 260], [150, 280], [90, 260]],
];
const folder = process.argv[2];

const server = createServer(async ({ url }, response) => {
  const bytes = await readFile(join(folder, basename(url)));
  response.writeHead(200, { "Content-Type": TYPES[extname(url)] }).end(bytes);
});
await once(server.listen(0, "127.0.0.1"), "listening");

// Its sandbox refuses to start as root, which containers often are.
const flags = ["--no-sandbox", "--disable-gpu", "--disable-background-networking",
  "--remote-debugging-pipe", `--user-data-dir=${join(folder, "profile")}`];
const browser = spawn("chromium-headless-shell", flags,
  { stdio: ["ignore", "ignore", "inherit", "pipe", "pipe"] });

/** The DevTools protocol: each message is JSON that ends with a zero byte. */
async function* messagesOf(pipe) {
  let rest = "";
  for await (const chunk of pipe.setEncoding("utf8")) {
    const texts = (rest + chunk).split("\0");
    rest = texts.pop();
    yield* texts.map((text) => JSON.parse(text));
  }
  throw new Error("Chromium has ended");
}
const messages = messagesOf(browser.stdio[4]);
let lastId = 0, sessionId;

async function ask(method, params) {
  browser.stdio[3].write(`${JSON.stringify({ id: ++lastId, sessionId, method, params })}\0`);
  for (;;) {
    const { id, error, result } = (await messages.next()).value;
    if (error || result?.exceptionDetails) throw new Error(JSON.stringify(error ?? result));
    if (id === lastId) return result;
  }
}
const evaluate = async (expression) =>
  (await ask("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).result.value;

const { targetId } = await ask("Target.createTarget", { url: "about:blank" });
({ sessionId } = await ask("Target.attachToTarget", { targetId, flatten: true }));
await ask("Page.navigate", { url: `http://127.0.0.1:${server.address().port}/index.html` });
while ((await evaluate("document.readyState")) !== "complete");
await evaluate("import('./draw.mjs').then(() => {})");

const { left, top } = await evaluate("pad.getBoundingClientRect().toJSON()");
const mouse = (type, [x, y]) =>
  ask("Input.dispatchMouseEvent", { type, x: left + x, y: top + y, button: "left", buttons: 1 });
for (const stroke of DRAWINGS) {
  await evaluate("document.getElementById('clear').click()");
  await mouse("mousePressed", stroke[0]);
  for (const point of stroke) await mouse("mouseMoved", point);
  await mouse("mouseReleased", stroke.at(-1));
  console.log(await evaluate("verdict.textContent"));
}
await writeFile(join(folder, "page.png"), (await ask("Page.captureScreenshot")).data, "base64");
// It ends when its pipe does.
browser.stdio[3].end();
server.close();
server.closeAllConnections();
