"use strict";
// Below this scale names are too small to read, so they grow, and those that would collide hide.
const READABLE = 0.62, GROWN = 0.85;
const GAP = 5;
const byId = (id) => document.getElementById(id);
const network = byId("network"), view = network.viewBox.baseVal;
const wholeView = network.getAttribute("viewBox");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const people = [...network.querySelectorAll(".person")].reverse().map((element) => {
  const { e: x, f: y } = element.transform.baseVal[0].matrix;
  const label = element.querySelector(".label");
  return {
    element, x, y,
    name: element.querySelector("title").textContent,
    row: document.querySelector(`tr[data-number="${element.dataset.number}"]`),
    box: label.getBBox(),
    anchor: y + label.parentNode.transform.baseVal[0].matrix.f,
    lines: new Map(),
  };
});
for (const line of network.querySelectorAll("[data-ends]")) {
  const [one, other] = line.dataset.ends.split(" ").map((number) => people[number]);
  one.lines.set(other, line);
  other.lines.set(one, line);
}
let lit = [], kept = null, matches = [];

function fitNames() {
  const scale = network.getScreenCTM().a, growth = scale < READABLE ? GROWN / scale : 1;
  network.style.setProperty("--growth", growth);
  network.style.setProperty("--mark-growth", growth ** 0.25);
  const taken = [];
  for (const one of new Set([...lit, ...people])) {
    const x = one.x / growth, y = one.anchor / growth + one.box.y, { width, height } = one.box;
    const collides = growth > 1 && taken.some((other) =>
      Math.abs(x - other.x) < (width + other.width) / 2
      && y < other.y + other.height && other.y < y + height);
    one.element.classList.toggle("crowded", collides);
    if (!collides) taken.push({ x, y: y - GAP, width: width + 2 * GAP, height: height + 2 * GAP });
    // A dot is drawn over the names of those after it.
    if (!lit.length) taken.push({ x, y: one.y / growth - 2, width: 4, height: 4 });
  }
}

function light(person) {
  for (const element of document.querySelectorAll(".lit, .chosen")) element.classList.remove("lit", "chosen");
  lit = person ? [person, ...person.lines.keys()] : [...matches];
  const lines = person ? [...person.lines.values()] : [];
  if (person?.element.classList.contains("suggestion")) {
    lines.push(...lit.map((friend) => people[0].lines.get(friend)));
    lit.push(people[0]);
  }
  for (const element of [...lines, ...lit.map((one) => one.element)]) element?.classList.add("lit");
  person?.row?.classList.add("chosen");
  network.classList.toggle("focused", lit.length > 0);
  fitNames();
}

function zoom(factor, x = view.x + view.width / 2, y = view.y + view.height / 2) {
  const scale = network.getScreenCTM().a * factor;
  if (factor > 1 ? scale > 6 : scale < 0.05) return;
  view.x = x - (x - view.x) / factor;
  view.y = y - (y - view.y) / factor;
  view.width /= factor;
  view.height /= factor;
  fitNames();
}

function goTo(person) {
  kept = person;
  if (network.getScreenCTM().a < READABLE) zoom(1 / network.getScreenCTM().a);
  const { left, top, right, bottom } = network.getBoundingClientRect();
  const at = new DOMPoint(person.x, person.y).matrixTransform(network.getScreenCTM());
  if (view.width < wholeView.split(" ")[2] || at.x < left || at.x > right || at.y < top || at.y > bottom) {
    view.x = person.x - view.width / 2;
    view.y = person.y - view.height / 2;
  }
  light(person);
}

function showAll() {
  network.setAttribute("viewBox", wholeView);
  kept = null;
  light(null);
}

const pointedAt = (event) => people[event.target.closest("[data-number]")?.dataset.number];
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, (event) => event.buttons || light(pointedAt(event) ?? kept));
}
let dragged = 0;
network.addEventListener("pointerdown", () => (dragged = 0));
network.addEventListener("pointermove", (event) => {
  if (!event.buttons) return;
  const scale = network.getScreenCTM().a;
  dragged += Math.hypot(event.movementX, event.movementY);
  view.x -= event.movementX / scale;
  view.y -= event.movementY / scale;
});
network.addEventListener("click", (event) => dragged < 5 && light((kept = pointedAt(event))));
network.addEventListener("wheel", (event) => {
  event.preventDefault();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(network.getScreenCTM().inverse());
  zoom(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 300)), at.x, at.y);
}, { passive: false });
for (const person of people) person.row?.addEventListener("click", () => goTo(person));

byId("search").addEventListener("input", (event) => {
  const typed = folded(event.target.value.trim());
  matches = typed ? people.filter((one) => folded(one.name).includes(typed)) : [];
  matches.sort((one, other) => one.name.length - other.name.length);
  const names = matches.slice(0, 5).map((one) => one.name).join(", ");
  const more = matches.length > 5 ? ` and ${matches.length - 5} more` : "";
  byId("found").textContent = typed && (names + more || "Nobody in this picture");
  showAll();
  if (matches.length === 1) goTo(matches[0]);
});
byId("search").addEventListener("keydown", (event) => event.key === "Enter" && matches.length && goTo(matches[0]));
byId("closer").addEventListener("click", () => zoom(1.5));
byId("further").addEventListener("click", () => zoom(1 / 1.5));
byId("fit").addEventListener("click", showAll);
new ResizeObserver(fitNames).observe(network);
fitNames();
